#include "ashtrace/io/key_file.hpp"

#include <sodium.h>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/toml_file.hpp"

namespace ashtrace {
namespace {

constexpr int kVersion = 1;

std::string_view format_of(KeyUse use) {
  return use == KeyUse::kWifi ? "ashtrace wifi key" : "ashtrace pseudonym key";
}

}  // namespace

KeyFile read_key_file(const std::string& path, KeyUse use) {
  const TomlTable table = TomlTable::read(path, true);
  if (table.text("format") != format_of(use)) {
    throw InputError(formatted("{} is not an {} file", path, format_of(use)));
  }
  if (const auto version = table.whole("version").value_or(0); version != kVersion) {
    throw InputError(formatted("{} has version {}, and this ashtrace reads only version {}", path,
                               version, kVersion));
  }
  KeyFile key{use, {}, table.whole("period_s").value_or(-1), table.whole("start_s").value_or(-1)};
  const std::string hex = table.text("key").value_or("");
  std::size_t size = 0;
  if (sodium_hex2bin(key.secret.data(), key.secret.size(), hex.data(), hex.size(), nullptr, &size,
                     nullptr) != 0 ||
      size != key.secret.size() || key.period < 0 || key.start < 0 || key.period > UINT32_MAX ||
      key.start > UINT32_MAX ||
      (key.period > 0 && (key.period < kMinute || key.start % key.period != 0))) {
    throw InputError(formatted("{} is damaged; copy it again, or make a new key", path));
  }
  return key;
}

void write_key_file(const std::string& path, const KeyFile& key) {
  std::string hex(2 * key.secret.size(), ' ');
  sodium_bin2hex(hex.data(), hex.size() + 1, key.secret.data(), key.secret.size());
  write_text_file(
      path,
      formatted("# Secret: never publish this file, or keep it with a release.\n"
                "format = \"{}\"\nversion = {}\nperiod_s = {}\nstart_s = {}\nkey = \"{}\"\n",
                format_of(key.use), kVersion, key.period, key.start, hex),
      Access::kOwnerOnly);
}

}  // namespace ashtrace
