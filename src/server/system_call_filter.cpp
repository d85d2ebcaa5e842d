#include "ashtrace/server/system_call_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ashtrace::server {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

// Calls from this number on are the same on every architecture, and newer than the oldest headers
// that we build with. They begin with io_uring; libraries do without all of them on ENOSYS.
constexpr std::uint32_t kFirstNewCall = 425;

sock_filter load(std::uint32_t offset) { return {BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}; }
sock_filter answer(std::uint32_t action) { return {BPF_RET | BPF_K, 0, 0, action}; }

/// Skips `if_true` or `if_false` instructions.
sock_filter test(std::uint16_t comparison, std::uint32_t value, std::uint8_t if_true,
                 std::uint8_t if_false) {
  return {static_cast<std::uint16_t>(BPF_JMP | comparison | BPF_K), if_true, if_false, value};
}

}  // namespace

std::string system_call_filter() {
  std::vector<sock_filter> program = {
      load(offsetof(seccomp_data, arch)), test(BPF_JEQ, kArchitecture, 1, 0),
      answer(SECCOMP_RET_KILL),           load(offsetof(seccomp_data, nr)),
      test(BPF_JGE, kFirstNewCall, 0, 1), answer(SECCOMP_RET_ERRNO | ENOSYS)};
  for (const std::uint32_t call :
       {SYS_socket, SYS_add_key, SYS_request_key, SYS_keyctl, SYS_unshare, SYS_setns, SYS_bpf,
        SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_perf_event_open, SYS_syslog,
        SYS_userfaultfd, SYS_memfd_create, SYS_shmget, SYS_msgget, SYS_semget, SYS_mq_open}) {
    program.insert(program.end(), {test(BPF_JEQ, call, 0, 1), answer(SECCOMP_RET_ERRNO | EPERM)});
  }
  // A new user namespace would give the program the right to mount more disk.
  program.insert(program.end(), {test(BPF_JEQ, SYS_clone, 0, 3), load(offsetof(seccomp_data, args)),
                                 test(BPF_JSET, CLONE_NEWUSER, 0, 1),
                                 answer(SECCOMP_RET_ERRNO | EPERM), answer(SECCOMP_RET_ALLOW)});
  return {reinterpret_cast<const char*>(program.data()), program.size() * sizeof(sock_filter)};
}

}  // namespace ashtrace::server
