#include "ashtrace/io/detail/text_codes.hpp"

#include <arrow/util/utf8.h>

#include <algorithm>
#include <bit>

#include "ashtrace/base/large_memory.hpp"
#include "ashtrace/base/parallel_order.hpp"
#include "ashtrace/io/detail/formulas.hpp"

namespace ashtrace::detail {
namespace {

std::uint64_t key_of(std::string_view text) {
  return text.size() <= 8 ? pack_short(text) : fingerprint(text, 0x589965cc75374cc3);
}

/// For text of over 8 bytes; quicker than a call to memcmp.
bool is_same_long(const char* known, std::string_view text) {
  const auto differ = [&](std::size_t at) {
    return load<std::uint64_t>(known + at) ^ load<std::uint64_t>(text.data() + at);
  };
  std::uint64_t difference = differ(text.size() - 8);
  for (std::size_t at = 0; at + 8 < text.size(); at += 8) {
    difference |= differ(at);
  }
  return difference == 0;
}

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    return true;
  }
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text);
}

struct SortedText {
  /// The first bytes, which settle most comparisons.
  std::uint64_t head;
  std::string_view text;
  std::uint32_t* index;

  SortedText(std::string_view whole, std::uint32_t* target) : head(0), text(whole), index(target) {
    std::memcpy(&head, text.data(), std::min(text.size(), sizeof head));
    head = __builtin_bswap64(head);
  }

  bool operator<(const SortedText& other) const {
    return head != other.head ? head < other.head : text < other.text;
  }
};

/// Gives the distinct texts in order, and tells each of `all` its index among them.
std::vector<std::string> sort_distinct(std::vector<SortedText>& all) {
  parallel_sort(std::span(all));
  std::vector<std::string> texts;
  for (const SortedText& item : all) {
    if (texts.empty() || texts.back() != item.text) {
      texts.emplace_back(item.text);
    }
    *item.index = texts.size() - 1;
  }
  return texts;
}

}  // namespace

inline std::uint32_t TextCoder::find(std::string_view text, std::uint64_t key) {
  for (std::size_t at = home_of(key);; at = (at + 1) & (entries_.size() - 1)) {
    const Entry& entry = entries_[at];
    if (entry.key == key && entry.size == text.size() &&
        (text.size() <= 8 ||
         (entry.code != kNoCode && is_same_long(&bytes_[starts_[entry.code]], text)))) {
      return text.empty() ? kNoCode : entry.code;
    }
    if (entry.size == 0) {
      return add(text, key);
    }
  }
}

std::uint32_t TextCoder::add(std::string_view text, std::uint64_t key) {
  std::uint32_t code = kNoCode;
  if (!is_missing(text)) {
    code = size();
    bytes_ += text;
    starts_.push_back(bytes_.size());
  } else if (text.size() > 8) {
    return kNoCode;
  }
  // A small table is kept emptier, as each probe past the first is a mispredicted branch.
  if (++entries_used_ * (entries_.size() < (1 << 19) ? 4 : 2) > entries_.size()) {
    const std::vector<Entry> old = std::exchange(entries_, {});
    assign_large(entries_, 2 * old.size(), {});
    for (const Entry& entry : old) {
      if (entry.size != 0) {
        place(entry);
      }
    }
  }
  place({key, static_cast<std::uint32_t>(text.size()), code});
  return code;
}

void TextCoder::place(const Entry& entry) {
  std::size_t at = home_of(entry.key);
  while (entries_[at].size != 0) {
    at = (at + 1) & (entries_.size() - 1);
  }
  entries_[at] = entry;
}

std::uint32_t TextCoder::code_of(std::string_view text) { return find(text, key_of(text)); }

void TextCoder::encode_texts(const std::string_view* texts, Codes& codes) {
  keys_.resize(codes.size());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    keys_[row] = key_of(texts[row]);
    __builtin_prefetch(&entries_[home_of(keys_[row])]);
  }
  for (std::size_t row = 0; row < codes.size(); ++row) {
    codes[row] = find(texts[row], keys_[row]);
  }
}

void TextCoder::encode_numbers(const Cells& cells, Codes& codes) {
  if (std::exchange(number_kind_, cells.kind) != cells.kind) {
    code_of_number_.clear();
  }
  std::string scratch;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const auto [entry, is_new] = code_of_number_.try_emplace(
        cells.kind == Cells::Kind::kReal ? std::bit_cast<std::int64_t>(cells.reals[row])
                                         : cells.integers[row]);
    if (is_new) {
      entry->second = code_of(cells.text(row, scratch));
    }
    codes[row] = entry->second;
  }
}

void TextCoder::encode(const RowBlock& block, std::size_t column, Codes& codes) {
  codes.resize(block.rows);
  const Cells& cells = block.columns[column];
  if (cells.kind != Cells::Kind::kText) {
    encode_numbers(cells, codes);
    return;
  }
  const std::size_t known = size();
  encode_texts(cells.texts, codes);
  for (std::uint32_t code = known; code < size(); ++code) {
    if ((*this)[code].find('\0') != std::string_view::npos) {
      block.refuse(std::ranges::find(codes, code) - codes.begin(), column,
                   "the text holds a zero byte, so the file may be damaged");
    }
    if (!is_utf8((*this)[code])) {
      block.refuse(std::ranges::find(codes, code) - codes.begin(), column,
                   "the text is not UTF-8; name its encoding, as in --encoding windows-1252");
    }
  }
}

MergedTexts merge_texts(std::span<const TextCoder* const> coders, bool is_csv) {
  MergedTexts merged{{}, std::vector<Codes>(coders.size())};
  std::vector<SortedText> all;
  for (std::size_t i = 0; i < coders.size(); ++i) {
    merged.index_of[i].resize(coders[i]->size());
    for (std::uint32_t code = 0; code < coders[i]->size(); ++code) {
      all.emplace_back((*coders[i])[code], &merged.index_of[i][code]);
    }
  }
  merged.texts = sort_distinct(all);
  if (is_csv && remove_guards(merged.texts)) {
    for (SortedText& item : all) {
      item = {merged.texts[*item.index], item.index};
    }
    merged.texts = sort_distinct(all);
  }
  return merged;
}

}  // namespace ashtrace::detail
