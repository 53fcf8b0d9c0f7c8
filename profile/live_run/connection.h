// How mdadump reaches a running mdarun: an abstract Unix socket, which leaves no file behind. The client sends a
// Request, and the VM answers with a snapshot file's bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace mda::live_run {

struct Request {
  uint32_t observe_ms = 0;   // before the snapshot is taken
  uint32_t sample_rate = 0;  // meanwhile, for each second of CPU time
};

// Shows `mdadump ps` what this process runs, by the name of a mapping, which any name space can see.
void announce(std::string_view main);
std::optional<std::string> announced_in(std::string_view mapped_path);

class Connection {
 public:
  // Empty if this process has no /proc, or the name is taken.
  static std::optional<Connection> listen();
  // Empty if that process does not listen. `own_pid` is the id that it has in its container.
  static std::optional<Connection> open(uint32_t pid, uint32_t own_pid);
  // Empty unless the peer is of this process's user, or root.
  std::optional<Connection> accept() const;

  Connection(Connection&& other) noexcept : socket_(std::exchange(other.socket_, -1)) {}
  ~Connection();

  int descriptor() const { return socket_; }
  // These throw IoError if the peer has gone, or stalls.
  void send(std::span<const uint8_t> bytes) const;
  std::vector<uint8_t> receive(size_t most_bytes) const;  // fewer only if the peer has finished
  void set_patience(uint32_t milliseconds) const;

 private:
  explicit Connection(int socket) : socket_(socket) {}

  int socket_;
};

}  // namespace mda::live_run
