#pragma once

#include <boost/pfr/core.hpp>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>

#include "ashtrace/cluster/cluster.hpp"
#include "ashtrace/cluster/detail/row_runs.hpp"
#include "ashtrace/model/clock.hpp"

// Structs as bytes, for processes that run the same release on the same kind of processor.
namespace ashtrace::detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

/// Its items are copied as they lie in memory, so they must hold no pointer.
template <typename T>
concept FlatList =
    std::ranges::contiguous_range<T> && std::is_trivially_copyable_v<typename T::value_type>;

class Packer {
 public:
  Bytes bytes;

  void put(const Clock& clock) { put(clock.name()); }

  void put(const std::vector<Record>& rows) {
    put(rows.size());
    put(to_runs(rows));
  }

  template <typename T>
  void put(const T& value) {
    if constexpr (kIs<T, std::optional>) {
      put(value.has_value());
      if (value) {
        put(*value);
      }
    } else if constexpr (kIs<T, std::variant>) {
      put(value.index());
      std::visit([&](const auto& held) { put(held); }, value);
    } else if constexpr (kIs<T, std::pair>) {
      put(value.first);
      put(value.second);
    } else if constexpr (std::ranges::range<T>) {
      if (!std::in_range<std::uint32_t>(value.size())) {
        throw std::length_error("a list is too long to send");
      }
      put(static_cast<std::uint32_t>(value.size()));
      if constexpr (FlatList<T>) {
        put_raw(value.data(), value.size());
      } else {
        for (const auto& item : value) {
          put(item);
        }
      }
    } else if constexpr (std::is_aggregate_v<T>) {
      boost::pfr::for_each_field(value, [&](const auto& field) { put(field); });
    } else {
      put_raw(&value, 1);
    }
  }

 private:
  template <typename T>
  void put_raw(const T* items, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes.append(reinterpret_cast<const char*>(items), count * sizeof(T));
  }
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  T take() {
    T value{};
    fill(value);
    return value;
  }

 private:
  void fill(Clock& clock) {
    const auto name = take<std::string>();
    clock = name == Clock().name() ? Clock() : Clock::of_zone(name);
  }

  void fill(std::vector<Record>& rows) {
    const auto count = take<std::size_t>();
    rows = from_runs(take<Bytes>(), count);
  }

  template <typename... Held>
  void fill(std::variant<Held...>& value) {
    auto index = take<std::size_t>();
    check(index < sizeof...(Held));
    ((index-- == 0 ? fill(value.template emplace<Held>()) : void()), ...);
  }

  template <typename T>
  void fill(T& value) {
    if constexpr (kIs<T, std::optional>) {
      value = take<bool>() ? T(take<typename T::value_type>()) : T();
    } else if constexpr (std::ranges::range<T>) {
      fill_range(value, take<std::uint32_t>());
    } else if constexpr (std::is_aggregate_v<T>) {
      boost::pfr::for_each_field(value, [&](auto& field) { fill(field); });
    } else {
      fill_raw(&value, 1);
    }
  }

  template <typename T>
  void fill_range(T& range, std::size_t size) {
    check(size <= rest_.size());
    if constexpr (FlatList<T>) {
      range.resize(size);
      fill_raw(range.data(), size);
    } else if constexpr (std::ranges::contiguous_range<T>) {
      range.resize(size);
      for (auto& item : range) {
        fill(item);
      }
    } else {
      for (; size > 0; --size) {
        if constexpr (auto key = take<typename T::key_type>(); requires { range[key]; }) {
          fill(range[key]);
        } else {
          range.insert(key);
        }
      }
    }
  }

  template <typename T>
  void fill_raw(T* items, std::size_t count) {
    const std::size_t size = count * sizeof(T);
    check(size <= rest_.size());
    rest_.copy(reinterpret_cast<char*>(items), size);
    rest_.remove_prefix(size);
  }

  static void check(bool is_sound) {
    if (!is_sound) {
      throw std::runtime_error("a message between the driver and a worker is damaged");
    }
  }

  std::string_view rest_;
};

template <typename... Values>
Bytes pack(const Values&... values) {
  Packer packer;
  (packer.put(values), ...);
  return std::move(packer.bytes);
}

template <typename T>
T unpack(std::string_view bytes) {
  return Unpacker(bytes).take<T>();
}

}  // namespace ashtrace::detail
