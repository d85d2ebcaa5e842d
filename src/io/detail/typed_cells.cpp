#include "ashtrace/io/detail/typed_cells.hpp"

#include <arrow/type.h>

#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/model/clock.hpp"

namespace ashtrace::detail {
namespace {

std::string in_hex(std::string_view bytes) {
  std::string hex;
  for (const unsigned char byte : bytes) {
    hex += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  }
  return hex;
}

}  // namespace

std::string spell_time_of_day(std::int64_t seconds) {
  return formatted("{:02}:{:02}:{:02}", seconds / kHour, seconds / kMinute % 60, seconds % 60);
}

std::string spell_decimal(std::string_view bytes, int scale) {
  const bool is_negative = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0;
  __uint128_t value = is_negative ? ~__uint128_t{0} : 0;
  for (const unsigned char byte : bytes) {
    value = value << 8 | byte;
  }
  std::string text;
  value = is_negative ? -value : value;
  for (int place = 0; value != 0 || place <= scale; ++place, value /= 10) {
    text += place == scale && scale > 0 ? "." : "";
    text += static_cast<char>('0' + value % 10);
  }
  text += is_negative ? "-" : "";
  return {text.rbegin(), text.rend()};
}

std::string spell_bytes(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; })
             ? std::string(bytes)
             : in_hex(bytes);
}

std::string zone_of(const arrow::Schema& schema) {
  for (const auto& field : schema.fields()) {
    const arrow::DataType* type = field->type().get();
    if (type->id() == arrow::Type::DICTIONARY) {
      type = static_cast<const arrow::DictionaryType*>(type)->value_type().get();
    }
    if (type->id() == arrow::Type::TIMESTAMP) {
      const std::string& zone = static_cast<const arrow::TimestampType*>(type)->timezone();
      if (!zone.empty()) {
        return zone == "UTC" || zone == "Etc/UTC" || zone == "+00:00" ? "" : zone;
      }
    }
  }
  return "";
}

void refuse_lists(const Header& header, std::size_t column) {
  throw InputError(formatted("{}: column '{}' holds lists; give each value a row of its own",
                             header.path, header.names[column]));
}

}  // namespace ashtrace::detail
