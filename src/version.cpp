#include "ashtrace/binding/ashtrace.hpp"

const char* ashtrace_version() { return ASHTRACE_VERSION; }
