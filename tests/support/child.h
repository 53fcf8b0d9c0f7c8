// A program that runs beside a test, such as a JVM to be read. It is killed at the end of the scope.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mda::test {

class Child {
 public:
  explicit Child(const std::vector<std::string>& command, const std::string& folder = ".");
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  uint32_t pid() const { return pid_; }
  void send(std::string_view input) const;
  // Reads stdout and stderr until they hold `text`; throws if they end first or stall for two minutes.
  // The pipe holds one page, so a child with more to say stands still until the next read.
  const std::string& read_until(std::string_view text);
  // Reads "ready", and then gives the child up to two seconds to block on its stdin: until then its counts still move.
  void wait_until_idle();
  // Closes stdin, and returns all that the child ever wrote.
  const std::string& finish();
  int kill(int signal);  // waits for the end, and returns the exit status, or -1 if there is none

 private:
  bool read_more();

  uint32_t pid_;
  bool running_ = true;
  int input_, output_;
  std::string text_;
};

}  // namespace mda::test
