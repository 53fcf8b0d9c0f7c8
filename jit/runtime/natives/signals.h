// Signals from outside, and what the program has asked to be done with each.
#pragma once

#include <csignal>
#include <map>
#include <mutex>

namespace mda::jit {

// While one lives, SIGINT, SIGTERM, SIGHUP, SIGQUIT and those that the program handles do nothing but make its
// descriptor readable.
class Signals {
 public:
  enum class Action : int64_t { refused = -1, usual, ignore, in_java };  // as jdk.internal.misc.Signal numbers them

  Signals();
  ~Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  int descriptor() const { return pipe_[0]; }
  // Returns the signal, or 0 if it has gone to a handler of the program's.
  int take();
  Action set(int number, Action action);  // returns the one before

 private:
  void install(int number, void (*handler)(int));

  int pipe_[2] = {};
  std::mutex mutex_;
  std::map<int, struct sigaction> earlier_;
  std::map<int, Action> actions_;
};

}  // namespace mda::jit
