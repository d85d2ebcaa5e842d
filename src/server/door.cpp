#include "ashtrace/server/door.hpp"

#include <filesystem>

#include "ashtrace/base/digest.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/server/folder.hpp"
#include "ashtrace/server/http.hpp"

namespace ashtrace::server {

Door::Door(std::string path) : path_(std::move(path)) {
  if (std::filesystem::exists(path_)) {
    code_ = read_password(path_);
  }
}

std::optional<std::string> Door::code() const {
  const std::scoped_lock lock(mutex_);
  return code_;
}

void Door::admit(const std::string& given) const {
  const std::optional<std::string> wanted = code();
  if (!wanted) {
    throw Refusal(Status::kConflict, "joining is closed; the organiser can still add your team");
  }
  // Hashes are compared, so the time that it takes tells nothing of the code.
  if (sha256_base64(lower_case(given)) != sha256_base64(lower_case(*wanted))) {
    throw Refusal(Status::kForbidden, "that is not the code to join with; ask the organiser");
  }
}

void Door::open() {
  const std::scoped_lock lock(mutex_);
  if (!code_) {
    const std::string digits = new_token();
    const std::string code =
        formatted("{}-{}-{}", digits.substr(0, 4), digits.substr(4, 4), digits.substr(8, 4));
    write_text_file(path_, code + '\n', Access::kOwnerOnly);
    code_ = code;
  }
}

void Door::close() {
  const std::scoped_lock lock(mutex_);
  std::filesystem::remove(path_);
  code_.reset();
}

}  // namespace ashtrace::server
