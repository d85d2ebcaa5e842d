#include "ashtrace/server/door.hpp"

#include <algorithm>
#include <filesystem>

#include "ashtrace/base/digest.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/server/http.hpp"

namespace ashtrace::server {

Door::Door(Folder folder) : folder_(std::move(folder)) {
  if (std::filesystem::exists(folder_.join_codes())) {
    codes_.unused = read_passwords(folder_.join_codes());
  }
  if (std::filesystem::exists(folder_.shared_join_code())) {
    codes_.shared = read_password(folder_.shared_join_code());
  }
}

JoinCodes Door::codes() const {
  const std::scoped_lock lock(mutex_);
  return codes_;
}

void Door::admit(const std::string& given, const std::function<void()>& join) {
  const std::scoped_lock lock(mutex_);
  if (codes_.unused.empty() && !codes_.shared) {
    throw Refusal(Status::kConflict, "joining is closed; the organiser can still add your team");
  }
  // Hashes are compared, so the time that it takes tells nothing of a code.
  const auto is_given = [hash = sha256_base64(lower_case(given))](const std::string& code) {
    return sha256_base64(lower_case(code)) == hash;
  };
  const std::vector<std::string> before = codes_.unused;
  std::vector<std::string> after = before;
  if (std::erase_if(after, is_given) == 0 && !(codes_.shared && is_given(*codes_.shared))) {
    throw Refusal(Status::kForbidden,
                  "that code is wrong, or has been used; if your team has joined, sign in with its "
                  "token, and otherwise ask the organiser");
  }
  // In this order, a crash can lose a code, and never leaves a used one valid.
  keep(std::move(after));
  try {
    join();
  } catch (...) {
    keep(before);
    throw;
  }
}

void Door::open(std::size_t places) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> unused = codes_.unused;
  while (unused.size() < places) {
    const std::string digits = new_token();
    unused.push_back(
        formatted("{}-{}-{}", digits.substr(0, 4), digits.substr(4, 4), digits.substr(8, 4)));
  }
  keep(std::move(unused));
}

void Door::close() {
  const std::scoped_lock lock(mutex_);
  std::filesystem::remove(folder_.shared_join_code());
  codes_.shared.reset();
  keep({});
}

void Door::keep(std::vector<std::string> unused) {
  std::string lines;
  for (const std::string& code : unused) {
    lines += code + '\n';
  }
  write_text_file(folder_.join_codes(), lines, Access::kOwnerOnly);
  codes_.unused = std::move(unused);
}

}  // namespace ashtrace::server
