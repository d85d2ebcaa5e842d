#pragma once

#include <cstdint>
#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ashtrace {

/// SHA-256 in hexadecimal, as sha256sum prints it. The stream is read to its end.
std::string sha256_hex(std::istream& bytes);

std::string sha256_base64(std::string_view bytes);

/// The first 8 bytes of each text's hash, by "MD5", "SHA-1", "SHA-256" or another name of
/// OpenSSL's.
std::vector<std::uint64_t> digest_starts(const char* algorithm, std::span<const std::string> texts);

}  // namespace ashtrace
