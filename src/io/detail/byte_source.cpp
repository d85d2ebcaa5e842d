#include "ashtrace/io/detail/byte_source.hpp"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>
#include <iconv.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace::detail {
namespace {

template <typename Value>
Value or_refuse(arrow::Result<Value> result, const std::string& path) {
  if (!result.ok()) {
    throw InputError(formatted("can't read {}: {}", path,
                               result.status().detail() ? result.status().detail()->ToString()
                                                        : result.status().message()));
  }
  return std::move(result).ValueUnsafe();
}

/// Packed data has the bytes of line ends too, so a long stretch with none is no table.
std::string read_pipe(const std::string& path) {
  constexpr std::size_t kLongestStretch = 64 << 20;
  std::ifstream pipe(path, std::ios::binary);
  std::string bytes;
  std::string block(1 << 16, ' ');
  for (std::size_t stretch = 0; pipe && stretch < kLongestStretch;) {
    pipe.read(block.data(), std::ssize(block));
    bytes.append(block, 0, pipe.gcount());
    const bool has_end =
        block.find('\n') != std::string::npos || block.find('\r') != std::string::npos;
    stretch = has_end ? 0 : stretch + block.size();
  }
  if (pipe.good()) {
    throw InputError(
        formatted("{} goes on for {} MB with no end of a line", path, kLongestStretch >> 20));
  }
  if (!pipe.eof()) {
    throw InputError(formatted("can't read {}: {}", path, std::generic_category().message(errno)));
  }
  return bytes;
}

}  // namespace

StoredBytes::StoredBytes(std::string path) : path_(std::move(path)) {
  if (is_in_memory(path_)) {
    return;
  }
  std::error_code not_regular;
  size_ = std::filesystem::file_size(path_, not_regular);
  if (not_regular) {
    piped_ = arrow::Buffer::FromString(read_pipe(path_));
    size_ = piped_->size();
  }
}

std::shared_ptr<arrow::io::RandomAccessFile> StoredBytes::open() const {
  if (piped_) {
    return std::make_shared<arrow::io::BufferReader>(piped_);
  }
  return or_refuse(arrow::io::ReadableFile::Open(path_), path_);
}

std::string signature_of(arrow::io::RandomAccessFile& file) {
  std::string signature(4, '\0');
  signature.resize(file.Read(4, signature.data()).ValueOr(0));
  return file.Seek(0).ok() ? signature : "";
}

struct ByteSource::State {
  std::string path;
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::unique_ptr<arrow::util::Codec> codec;
  std::shared_ptr<arrow::io::InputStream> stream;
  std::unique_ptr<void, int (*)(iconv_t)> converter{nullptr, iconv_close};
  std::string unconverted;

  std::size_t read_raw(char* bytes, std::size_t size) const {
    auto count = stream->Read(size, bytes);
    if (!count.ok() && codec) {
      throw InputError(formatted("{}: the {} data is cut short or damaged; copy the file again",
                                 path, codec->name()));
    }
    return or_refuse(std::move(count), path);
  }

  std::size_t read_converted(char* bytes, std::size_t size) {
    const std::size_t held = unconverted.size();
    unconverted.resize(std::max(held, size));
    unconverted.resize(held + read_raw(unconverted.data() + held, unconverted.size() - held));
    char* in = unconverted.data();
    std::size_t in_left = unconverted.size();
    std::size_t out_left = size;
    const bool stopped = iconv(converter.get(), &in, &in_left, &bytes, &out_left) == SIZE_MAX;
    if (stopped && (errno == EILSEQ || out_left == size)) {
      throw InputError(formatted("{} is not in the encoding that --encoding names", path));
    }
    unconverted.erase(0, unconverted.size() - in_left);
    return size - out_left;
  }
};

ByteSource::ByteSource(std::string path, std::shared_ptr<arrow::io::RandomAccessFile> file,
                       const std::optional<std::string>& encoding)
    : state_(std::make_unique<State>(std::move(path), std::move(file))) {
  State& state = *state_;
  state.stream = state.file;
  const std::string signature = signature_of(*state.file);
  if (const bool is_gzip = signature.starts_with("\x1f\x8b");
      is_gzip || signature == "\x28\xb5\x2f\xfd") {
    state.codec = or_refuse(
        arrow::util::Codec::Create(is_gzip ? arrow::Compression::GZIP : arrow::Compression::ZSTD),
        state.path);
    state.stream = or_refuse(arrow::io::CompressedInputStream::Make(state.codec.get(), state.file),
                             state.path);
  }
  if (encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding->c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      throw UsageError(
          formatted("--encoding must be a name such as windows-1252, shift_jis or utf-16, not '{}'",
                    *encoding));
    }
    state.converter.reset(converter);
  }
}

ByteSource::~ByteSource() = default;

std::size_t ByteSource::read(char* bytes, std::size_t size) {
  return state_->converter ? state_->read_converted(bytes, size) : state_->read_raw(bytes, size);
}

std::size_t ByteSource::position() const { return state_->file->Tell().ValueOr(0); }

}  // namespace ashtrace::detail
