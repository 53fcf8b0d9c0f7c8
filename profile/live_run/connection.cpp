// The socket's name, and who may be at its other end.
#include <fmt/core.h>
#include <mda/profile/live_run/connection.h>
#include <mda/profile/support/files.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <tuple>

namespace mda::live_run {
namespace {

constexpr uint32_t usual_patience_ms = 10'000;

constexpr std::string_view announcement = "mdarun runs ";

// Containers may share a network, so the name has the pid's name space too.
bool attach(int socket, const std::string& process, uint32_t own_pid, int (*how)(int, const sockaddr*, socklen_t)) {
  struct stat name_space {};
  if (socket < 0 || stat(fmt::format("/proc/{}/ns/pid", process).c_str(), &name_space) != 0) return false;
  sockaddr_un address{AF_UNIX, {}};
  const char* end = fmt::format_to(address.sun_path + 1, "mdarun.{}.{}", name_space.st_ino, own_pid);
  const auto size = static_cast<socklen_t>(end - reinterpret_cast<const char*>(&address));
  return how(socket, reinterpret_cast<const sockaddr*>(&address), size) == 0;
}

std::optional<ucred> peer_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? std::optional{peer} : std::nullopt;
}

}  // namespace

void announce(std::string_view main) {
  constexpr size_t longest = 200;  // the kernel takes 249 bytes in all
  const std::string name = fmt::format("{}{}", announcement, main.substr(main.size() - std::min(main.size(), longest)));
  const int file = memfd_create(name.c_str(), MFD_CLOEXEC);
  if (file < 0) return;
  std::ignore = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file, 0);
  close(file);
}

std::optional<std::string> announced_in(std::string_view mapped_path) {
  constexpr std::string_view start = "/memfd:", end = " (deleted)";
  if (!mapped_path.starts_with(start) || !mapped_path.ends_with(end)) return std::nullopt;
  const std::string_view name = mapped_path.substr(start.size(), mapped_path.size() - start.size() - end.size());
  return name.starts_with(announcement) ? std::optional{std::string{name.substr(announcement.size())}} : std::nullopt;
}

std::optional<Connection> Connection::listen() {
  Connection listener{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (!attach(listener.socket_, "self", static_cast<uint32_t>(getpid()), bind) ||
      ::listen(listener.socket_, SOMAXCONN) != 0)
    return std::nullopt;
  return listener;
}

std::optional<Connection> Connection::open(uint32_t pid, uint32_t own_pid) {
  Connection connection{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  connection.set_patience(usual_patience_ms);
  if (!attach(connection.socket_, std::to_string(pid), own_pid, connect)) return std::nullopt;
  // Anyone can take a name.
  const std::optional<ucred> peer = peer_of(connection.socket_);
  if (!peer || static_cast<uint32_t>(peer->pid) != pid) return std::nullopt;
  return connection;
}

std::optional<Connection> Connection::accept() const {
  Connection connection{accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)};
  const std::optional<ucred> peer = peer_of(connection.socket_);
  if (!peer || (peer->uid != geteuid() && peer->uid != 0)) return std::nullopt;
  connection.set_patience(usual_patience_ms);
  return connection;
}

Connection::~Connection() {
  if (socket_ >= 0) close(socket_);
}

void Connection::set_patience(uint32_t milliseconds) const {
  timeval limit{};
  limit.tv_sec = static_cast<time_t>(milliseconds / 1000) + 1;
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) setsockopt(socket_, SOL_SOCKET, option, &limit, sizeof limit);
}

void Connection::send(std::span<const uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) throw_io_error("write to", "mdarun's socket");
    bytes = bytes.subspan(static_cast<size_t>(std::max<ssize_t>(sent, 0)));
  }
}

std::vector<uint8_t> Connection::receive(size_t most_bytes) const {
  std::vector<uint8_t> bytes;
  while (bytes.size() < most_bytes) {
    uint8_t part[1 << 16];
    const ssize_t size = recv(socket_, part, std::min(sizeof part, most_bytes - bytes.size()), 0);
    if (size == 0 || (size < 0 && errno == ECONNRESET)) break;
    if (size < 0 && errno != EINTR) throw_io_error("hear from", "mdarun", errno == EAGAIN ? ETIMEDOUT : errno);
    bytes.insert(bytes.end(), part, part + std::max<ssize_t>(size, 0));
  }
  return bytes;
}

}  // namespace mda::live_run
