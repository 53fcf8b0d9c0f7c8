// Tells a null check or a poll from a crash, and says where a crash happened.
#include <mda/jit/engine/faults.h>
#include <mda/jit/engine/machine.h>

#include <fmt/core.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstring>

namespace mda::jit {
namespace {

FaultHandler* active_handler = nullptr;

uintptr_t program_counter(const ucontext_t& context) {
  return static_cast<uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
}

// The heap may be what is broken, so this allocates nothing.
template <class... Arguments>
void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  char text[1024];
  char* end = fmt::format_to_n(text, sizeof text, format, std::forward<Arguments>(arguments)...).out;
  std::replace(text, end, '/', '.');
  std::replace_if(
      text, end - 1, [](char letter) { return static_cast<uint8_t>(letter) < ' '; }, '?');
  std::ignore = write(STDERR_FILENO, text, static_cast<size_t>(end - text));
}

void pass_on(const struct sigaction& earlier, int number, siginfo_t* fault, void* context) {
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, fault, context);
  } else {
    earlier.sa_handler(number);
  }
}

}  // namespace

FaultHandler::FaultHandler(Machine& machine) : machine_(machine) {
  active_handler = this;
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  sigaction(SIGSEGV, &action, &earlier_segv_);
  sigaction(SIGBUS, &action, &earlier_bus_);
}

FaultHandler::~FaultHandler() {
  sigaction(SIGSEGV, &earlier_segv_, nullptr);
  sigaction(SIGBUS, &earlier_bus_, nullptr);
}

void FaultHandler::on_fault(int number, siginfo_t* fault, void* context) {
  const FaultHandler& self = *active_handler;
  if (self.resumes_as_trap(*fault, *static_cast<ucontext_t*>(context))) return;
  // One that another process sent is no crash of ours.
  if (fault->si_code > 0) self.report(*fault, *static_cast<ucontext_t*>(context));
  pass_on(number == SIGSEGV ? self.earlier_segv_ : self.earlier_bus_, number, fault, context);
}

// Makes it look as though the instruction had called the trap stub. An address that is not canonical is reported as 0,
// but with another code.
bool FaultHandler::resumes_as_trap(const siginfo_t& fault, ucontext_t& context) const {
  const bool is_null = fault.si_code == SEGV_MAPERR && reinterpret_cast<uintptr_t>(fault.si_addr) < null_page_bytes;
  const bool is_poll = fault.si_code == SEGV_ACCERR && fault.si_addr == threads().poll_page;
  if (fault.si_signo != SIGSEGV || !(is_null || is_poll) || !machine_.cache.contains(program_counter(context)))
    return false;
  uint64_t site_address = program_counter(context) + 1;
  const Frame frame = machine_.table.frame_at(&site_address);
  if (!frame || !frame.site->faults || is_poll != (frame.site->trap == ir::TrapKind::poll)) return false;
  greg_t* registers = context.uc_mcontext.gregs;
  registers[REG_RSP] -= 8;
  *reinterpret_cast<uint64_t*>(registers[REG_RSP]) = site_address;
  registers[REG_RIP] = reinterpret_cast<greg_t>(machine_.stubs.trap);
  return true;
}

void FaultHandler::report(const siginfo_t& fault, const ucontext_t& context) const {
  const bool in_java = machine_.cache.contains(program_counter(context));
  const JavaThread* thread = JavaThread::current_or_null();
  if (thread == nullptr || thread->runs == nullptr) return;  // the embedder's own
  const auto* stopped = static_cast<const uintptr_t*>(thread->state.last_java_sp);
  const uintptr_t address = in_java || stopped == nullptr ? program_counter(context) : *stopped - 1;
  const InstalledCode* code = machine_.table.code_at(address);

  say("mda: SIG{} in {}", sigabbrev_np(fault.si_signo), in_java ? "compiled code" : "native code");
  if (fault.si_code != SI_KERNEL) say(", at address {:#x}", reinterpret_cast<uintptr_t>(fault.si_addr));
  say("\n");
  if (code == nullptr) return;
  code->for_each_scope(code->position_at(address), [&](x64::CodePosition at) {
    const JavaMethod& method = code->method_at(at);
    return say("  in {}::{} at bci {}\n", method.holder->name, method.name, at.bci), true;
  });
}

}  // namespace mda::jit
