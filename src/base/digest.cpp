#include "ashtrace/base/digest.hpp"

#include <openssl/evp.h>
#include <sodium.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

#include "ashtrace/base/cancel.hpp"

namespace ashtrace {
namespace {

/// OpenSSL's, as it uses the processor's instructions for SHA, which are several times as fast.
class Hasher {
 public:
  explicit Hasher(const char* algorithm) : algorithm_(EVP_MD_fetch(nullptr, algorithm, nullptr)) {}

  Hasher& start() {
    require(context_ && algorithm_ &&
            EVP_DigestInit_ex2(context_.get(), algorithm_.get(), nullptr) == 1);
    return *this;
  }

  Hasher& add(std::string_view bytes) {
    require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
    return *this;
  }

  std::span<const unsigned char> finish() {
    unsigned size = 0;
    require(EVP_DigestFinal_ex(context_.get(), digest_.data(), &size) == 1);
    return {digest_.data(), size};
  }

 private:
  struct Free {
    void operator()(EVP_MD* algorithm) const { EVP_MD_free(algorithm); }
    void operator()(EVP_MD_CTX* context) const { EVP_MD_CTX_free(context); }
  };

  static void require(bool has_worked) {
    if (!has_worked) {
      throw std::runtime_error("OpenSSL can't compute a hash");
    }
  }

  std::unique_ptr<EVP_MD, Free> algorithm_;
  std::unique_ptr<EVP_MD_CTX, Free> context_{EVP_MD_CTX_new()};
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest_{};
};

}  // namespace

std::string sha256_hex(std::istream& bytes) {
  Hasher hasher("SHA256");
  hasher.start();
  std::vector<char> block(std::size_t{1} << 17);
  while (bytes.read(block.data(), std::ssize(block)).gcount() > 0) {
    hasher.add({block.data(), static_cast<std::size_t>(bytes.gcount())});
    check_cancelled();
  }
  const auto digest = hasher.finish();
  std::array<char, 2 * EVP_MAX_MD_SIZE + 1> text;
  return sodium_bin2hex(text.data(), text.size(), digest.data(), digest.size());
}

std::string sha256_base64(std::string_view bytes) {
  Hasher hasher("SHA256");
  const auto digest = hasher.start().add(bytes).finish();
  std::array<char, 2 * EVP_MAX_MD_SIZE + 1> text;
  return sodium_bin2base64(text.data(), text.size(), digest.data(), digest.size(),
                           sodium_base64_VARIANT_ORIGINAL);
}

std::vector<std::uint64_t> digest_starts(const char* algorithm,
                                         std::span<const std::string> texts) {
  Hasher hasher(algorithm);
  std::vector<std::uint64_t> starts(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    for (const unsigned char byte : hasher.start().add(texts[i]).finish().first(8)) {
      starts[i] = starts[i] << 8 | byte;
    }
  }
  return starts;
}

}  // namespace ashtrace
