#pragma once

#include <string>

namespace ashtrace::server {

/// A seccomp program, as bubblewrap reads it. It refuses the calls that reach past the sandbox's
/// namespaces, such as sockets and key rings, and those that hold memory which no limit counts.
std::string system_call_filter();

}  // namespace ashtrace::server
