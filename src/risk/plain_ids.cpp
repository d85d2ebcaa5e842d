#include "ashtrace/risk/plain_ids.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ashtrace/base/text.hpp"

namespace ashtrace {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_small(char c) { return c >= 'a' && c <= 'z'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_small(c) || is_capital(c) || (c & 0x80) != 0; }
bool is_hex(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }

/// In the pattern, 9 is a digit and f a hexadecimal one.
bool fits(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](char c, char wanted) {
    return wanted == '9' ? is_digit(c) : wanted == 'f' ? is_hex(c) : c == wanted;
  });
}

bool fits_any(std::string_view text, std::initializer_list<std::string_view> patterns) {
  return std::ranges::any_of(patterns, [&](auto pattern) { return fits(text, pattern); });
}

/// Empty if it has anything but digits and `marks`.
std::string digits_of(std::string_view text, std::string_view marks) {
  std::string digits;
  for (const char c : text) {
    if (is_digit(c)) {
      digits += c;
    } else if (marks.find(c) == kNowhere) {
      return "";
    }
  }
  return digits;
}

/// Also within other text.
bool has_an_email(std::string_view text) {
  for (auto at = text.find('@', 1); at != kNowhere; at = text.find('@', at + 1)) {
    const std::string_view domain = text.substr(at + 1, text.find_first_of(" @", at + 1) - at - 1);
    const std::size_t dot = domain.find('.', 1);
    if (text[at - 1] != ' ' && dot != kNowhere && dot + 2 < domain.size() &&
        is_letter(domain[dot + 1]) && is_letter(domain[dot + 2])) {
      return true;
    }
  }
  return false;
}

bool is_mac(std::string_view text) {
  return fits_any(text, {"ff:ff:ff:ff:ff:ff", "ff-ff-ff-ff-ff-ff", "ffff.ffff.ffff"});
}

bool is_written_phone(std::string_view text) {
  const std::size_t digits = text.starts_with('+') ? digits_of(text.substr(1), " -()").size() : 0;
  return (digits >= 10 && digits <= 15) ||
         fits_any(text, {"(999) 999-9999", "(999)999-9999", "999.999.9999"});
}

/// As 07700 900123 and 202-555-0123 are.
bool is_national_phone(std::string_view text) {
  const std::string digits = digits_of(text, " -()");
  return fits(text, "999-999-9999") ||
         (digits.size() >= 10 && digits.size() <= 12 && digits[0] == '0' && digits[1] != '0');
}

bool is_ip_address(std::string_view text) {
  const bool is_version_6 = text.find("::") != kNowhere || std::ranges::count(text, ':') == 7;
  if (is_version_6) {
    return text.size() > 8 &&
           std::ranges::all_of(text, [](char c) { return is_hex(c) || c == ':'; });
  }
  // A mast's full name, as 234.15.101.4021, has a part that is past a byte.
  int part = 0;
  const auto is_in_a_byte = [&](char c) {
    return (part = c == '.' ? 0 : 10 * part + c - '0') <= 255;
  };
  return std::ranges::count(text, '.') == 3 && digits_of(text, ".").size() >= 6 &&
         text.size() <= 15 && std::ranges::all_of(text, is_in_a_byte);
}

/// By Luhn's check digit, which a phone's IMEI has too.
bool is_card_number(std::string_view text) {
  const std::string digits = text.size() < 13 ? "" : digits_of(text, " -");
  int sum = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const int value = (digits[digits.size() - 1 - i] - '0') * (i % 2 == 1 ? 2 : 1);
    sum += value / 10 + value % 10;
  }
  return digits.size() >= 13 && digits.size() <= 19 && sum % 10 == 0;
}

bool is_iban(std::string_view text) {
  if (text.size() < 15 || !is_capital(text[0]) || !is_capital(text[1]) || !is_digit(text[2])) {
    return false;
  }
  std::string plain(text);
  std::erase(plain, ' ');
  std::rotate(plain.begin(), plain.begin() + 4, plain.end());
  int rest = 0;
  for (const char c : plain) {
    rest = (is_digit(c) ? rest * 10 + c - '0' : rest * 100 + c - 'A' + 10) % 97;
  }
  return rest == 1;
}

bool is_social_security_number(std::string_view text) { return fits(text, "999-99-9999"); }

/// As "Kim Lee" and "LEE, Kim" are, and "Rider A" is not.
bool is_full_name(std::string_view text) {
  const std::size_t space = text.rfind(' ');
  return space != kNowhere && space > 1 && space + 2 < text.size() &&
         std::ranges::all_of(text, [](char c) {
           return is_letter(c) || std::string_view(" ,.'-").find(c) != kNowhere;
         });
}

struct Form {
  const char* name;
  bool (*fits)(std::string_view);
  /// The share of other texts that may have it; 0 if one that has it is enough.
  double by_chance;
};

constexpr std::array<Form, 7> kForms{
    {{"e-mail addresses", has_an_email, 0},
     {"MAC addresses", is_mac, 0},
     {"phone numbers", is_written_phone, 0},
     {"IP addresses", is_ip_address, 0.02},
     {"card numbers or IMEIs", is_card_number, 0.1},
     {"bank account numbers", is_iban, 0.02},
     {"social security numbers", is_social_security_number, 0.02}}};

/// Codes of places have these forms too.
constexpr std::array<Form, 2> kFormsOfPeople{
    {{"phone numbers", is_national_phone, 0.1}, {"names", is_full_name, 0.1}}};

std::optional<std::string> find_form(std::span<const Form> forms,
                                     std::span<const std::string> texts) {
  constexpr std::size_t kShortest = 6;
  for (const Form& form : forms) {
    const auto count = static_cast<double>(std::ranges::count_if(texts, [&](const auto& text) {
      return text.size() >= kShortest && form.fits(trim(text));
    }));
    const double expected = form.by_chance * static_cast<double>(texts.size());
    if (count > 2 * expected + 4 * std::sqrt(expected)) {
      return form.name;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_plain_ids(std::span<const std::string> texts,
                                          std::string_view column) {
  if (auto found = find_form(kForms, texts)) {
    return found;
  }
  const auto is_number = [](std::string_view id) { return digits_of(id, " -").size() >= 8; };
  const auto is_bare_mac = [](std::string_view id) { return fits(id, "ffffffffffff"); };
  const auto is_uuid = [](std::string_view id) {
    return fits(id, "ffffffff-ffff-ffff-ffff-ffffffffffff");
  };
  struct Named {
    std::vector<std::string_view> words;
    Form form;
  };
  const std::string name = lower_case(column);
  const auto is_in_name = [&](std::string_view word) { return name.find(word) != kNowhere; };
  // As mobile_cell_id and phone_mast are.
  if (std::ranges::any_of(std::array{"tower", "_mast", "antenna", "cell_id", "cellid"},
                          is_in_name)) {
    return std::nullopt;
  }
  for (const auto& [words, form] :
       {Named{{"msisdn", "phone", "mobile"}, {"phone numbers", is_number, 0.1}},
        Named{{"imsi", "imei", "iccid"}, {"numbers of phones or SIM cards", is_number, 0.1}},
        Named{{"cardn", "card_n", "card n"}, {"card numbers", is_number, 0.1}},
        Named{{"mac"}, {"MAC addresses", is_bare_mac, 0.1}},
        Named{{"maid", "adid", "ad_id", "aaid", "gaid", "idfa", "advertis"},
              {"advertising IDs", is_uuid, 0.1}}}) {
    if (std::ranges::any_of(words, is_in_name)) {
      if (auto found = find_form({&form, 1}, texts)) {
        return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> find_plain_ids_of_people(std::span<const std::string> ids,
                                                    std::string_view column) {
  const auto found = find_plain_ids(ids, column);
  return found ? found : find_form(kFormsOfPeople, ids);
}

}  // namespace ashtrace
