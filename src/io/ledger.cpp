#include "ashtrace/io/ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <ranges>
#include <system_error>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/time_text.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using Accounts = std::map<std::string, Account>;

constexpr const char* kFormat = "ashtrace-ledger";
constexpr int kVersion = 1;

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }

 private:
  int number_;
};

/// The ledger's text, locked for as long as this lasts.
class LockedFile {
 public:
  LockedFile(const std::string& path, bool is_for_adding)
      : path_(path),
        file_(path, O_NONBLOCK | (is_for_adding ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY)) {
    require(file_.number() >= 0);
    if (!fs::is_regular_file(path)) {
      throw UsageError(
          formatted("--ledger must be a file that keeps what is written, not {}", path));
    }
    require(flock(file_.number(), is_for_adding ? LOCK_EX : LOCK_SH) == 0);
    std::array<char, 1 << 16> buffer{};
    // A large file named by mistake is known by its first bytes.
    while (text_.empty() || text_.find(kFormat) != std::string::npos) {
      const ssize_t size = read(file_.number(), buffer.data(), buffer.size());
      require(size >= 0);
      if (size == 0) {
        break;
      }
      text_.append(buffer.data(), size);
    }
  }

  const std::string& text() const { return text_; }

  void add(Json entry) const {
    entry["at"] = format_local_time(std::time(nullptr)) + "Z";
    std::string lines =
        text_.empty() ? Json{{"format", kFormat}, {"version", kVersion}}.dump() : "";
    lines += text_.ends_with('\n') ? "" : "\n";
    lines += entry.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    errno = ENOSPC;
    if (write(file_.number(), lines.data(), lines.size()) != std::ssize(lines) ||
        fsync(file_.number()) != 0) {
      // Half a line would stop every later run.
      const int cause = errno;
      require(ftruncate(file_.number(), text_.size()) == 0);
      errno = cause;
      require(false);
    }
    // A new file is safe only once its folder is.
    const Descriptor folder(fs::canonical(path_).parent_path(), O_RDONLY);
    require(fsync(folder.number()) == 0 || !text_.empty() || errno == EINVAL);
  }

 private:
  void require(bool has_worked) const {
    if (!has_worked) {
      throw std::system_error(errno, std::generic_category(), "can't use the ledger " + path_);
    }
  }

  const std::string& path_;
  Descriptor file_;
  std::string text_;
};

Seconds time_in(const Json& entry, const char* key) {
  return detail::parse_written_time(entry.at(key).get<std::string>(), {}).value().local;
}

/// Entries for a trip have kinds of their own, so that an earlier ashtrace stops at them rather
/// than take them for a person's.
constexpr std::string_view kPerTrip = " per trip";

std::string entry_kind(const std::string& kind, PrivacyUnit unit) {
  return unit == PrivacyUnit::kTrip ? kind + std::string(kPerTrip) : kind;
}

void apply(const Json& entry, Account& account) {
  const std::string kind = entry.at("entry");
  const PrivacyUnit unit = kind.ends_with(kPerTrip) ? PrivacyUnit::kTrip : PrivacyUnit::kPerson;
  if (kind == entry_kind("release", unit)) {
    account.charges.push_back({{entry.at("epsilon"), entry.at("delta")},
                               time_in(entry, "from"),
                               time_in(entry, "to"),
                               unit});
    if (entry.contains("zone")) {
      account.charges.back().zone = entry["zone"].get<std::string>();
    }
    account.charges.back().budget.check();
    if (account.charges.back().from >= account.charges.back().to) {
      throw InputError("an empty period");
    }
  } else if (kind == entry_kind("cap", unit)) {
    Cap& cap = account.caps[parse_cap_span(entry.at("per").get<std::string>())];
    cap = {entry.at("epsilon"),
           entry.contains("delta") ? std::optional(entry["delta"].get<double>()) : std::nullopt,
           unit};
    cap.check();
  } else if (kind == "no cap") {
    account.caps.erase(parse_cap_span(entry.at("per").get<std::string>()));
  } else {
    throw InputError("an unknown entry");
  }
}

/// The parser would stop at a zero byte, such as a crash leaves, and miss the entries after it.
Json parse_line(std::string_view line) {
  return line.find('\0') == std::string_view::npos ? Json::parse(line, nullptr, false) : Json();
}

void check_format(std::string_view line, const std::string& path) {
  const Json header = parse_line(line);
  if (!header.is_object() || header.value("format", Json()) != kFormat) {
    throw InputError(formatted("{} is not a ledger; name another file with --ledger", path));
  }
  if (header.value("version", Json()) != kVersion) {
    throw InputError(
        formatted("the ledger {} is not of version {}, the only one that this ashtrace reads", path,
                  kVersion));
  }
}

Accounts parse(const std::string& text, const std::string& path) {
  Accounts accounts;
  std::size_t number = 0;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line = trim({part.begin(), part.end()});
    if (++number == 1) {
      check_format(line, path);
    } else if (!line.empty()) {
      try {
        const Json entry = parse_line(line);
        apply(entry, accounts[entry.at("source")]);
      } catch (const std::exception&) {
        throw InputError(
            formatted("the ledger {} is damaged at line {}, so the budget spent is unknown; mend "
                      "the line, or "
                      "restore the file from a backup",
                      path, number));
      }
    }
  }
  return accounts;
}

void check_source(const std::string& source) {
  // A name that changed on its way into JSON would never find its own releases again.
  const std::string written = Json(source).dump(-1, ' ', false, Json::error_handler_t::replace);
  if (source.empty() || trim(source) != source || Json::parse(written) != source) {
    throw UsageError("--source must be a name in UTF-8, with no space at either end");
  }
}

/// A slip in typing a name must not open a new account, with nothing spent and no cap.
Account account_of(const std::string& source, const Accounts& accounts) {
  if (const auto known = accounts.find(source); known != accounts.end()) {
    return known->second;
  }
  const auto loosely = [](const std::string& name) {
    std::string loose = lower_case(name);
    std::ranges::replace_if(loose, [](char c) { return c == '-' || c == '_'; }, ' ');
    return loose;
  };
  for (const std::string& name : std::views::keys(accounts)) {
    if (loosely(name) == loosely(source)) {
      throw UsageError(formatted(
          "the ledger has the source '{}', but not '{}'; spell it the same, or give other data a "
          "name that is less alike",
          name, source));
    }
  }
  return {};
}

std::string default_path() {
  const auto folder = [](const char* variable) {
    const char* const value = std::getenv(variable);
    return fs::path(value != nullptr && *value == '/' ? value : "");
  };
  if (folder("XDG_STATE_HOME").empty() && folder("HOME").empty()) {
    throw UsageError("there is no home folder to keep the ledger in; name a file with --ledger");
  }
  return (folder("XDG_STATE_HOME").empty() ? folder("HOME") / ".local/state"
                                           : folder("XDG_STATE_HOME")) /
         "ashtrace/ledger.jsonl";
}

}  // namespace

Ledger::Ledger(const std::optional<std::string>& path)
    : path_(path ? *path : default_path()), is_default_(!path) {}

Accounts Ledger::accounts() const {
  return fs::exists(path_) ? parse(LockedFile(path_, false).text(), path_) : Accounts();
}

void Ledger::check(const std::string& source, const Charge& charge) const {
  check_source(source);
  refuse_if_over(source, account_of(source, accounts()), charge);
}

Account Ledger::charge(const std::string& source, const Charge& charge,
                       const std::string& output) const {
  check_source(source);
  make_default_folder();
  const LockedFile file(path_, true);
  Account account = account_of(source, parse(file.text(), path_));
  refuse_if_over(source, account, charge);
  const Charge recorded = account.on_own_calendar(charge);
  Json entry{{"entry", entry_kind("release", charge.unit)},
             {"source", source},
             {"epsilon", charge.budget.epsilon},
             {"delta", charge.budget.delta},
             {"from", format_local_time(recorded.from)},
             {"to", format_local_time(recorded.to)},
             {"output", is_in_memory(output) ? output : fs::absolute(output).string()}};
  if (charge.zone) {
    entry["zone"] = *charge.zone;
  }
  file.add(std::move(entry));
  account.charges.push_back(recorded);
  return account;
}

void Ledger::set_cap(const std::string& source, CapSpan span, const std::optional<Cap>& cap) const {
  check_source(source);
  Json entry{{"entry", cap ? entry_kind("cap", cap->unit) : "no cap"},
             {"source", source},
             {"per", cap_span_name(span)}};
  if (cap) {
    cap->check();
    entry["epsilon"] = cap->epsilon;
    if (cap->delta) {
      entry["delta"] = *cap->delta;
    }
  }
  make_default_folder();
  const LockedFile file(path_, true);
  account_of(source, parse(file.text(), path_));
  file.add(std::move(entry));
}

void Ledger::refuse_if_over(const std::string& source, const Account& account,
                            const Charge& charge) const {
  const Charge recorded = account.on_own_calendar(charge);
  if (auto objection = account.objection_to(recorded)) {
    if (!account.objection_to(charge)) {
      *objection += "; it reaches into that period in the time zone of the source's first release";
    }
    throw std::runtime_error(
        formatted("nothing was released: for the source '{}' in the ledger {}, {}", source, path_,
                  *objection));
  }
}

void Ledger::make_default_folder() const {
  if (is_default_) {
    fs::create_directories(fs::path(path_).parent_path());
  }
}

}  // namespace ashtrace
