#include "ashtrace/cluster/cluster.hpp"

#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/cluster/detail/requests.hpp"
#include "ashtrace/cluster/detail/wire.hpp"

namespace ashtrace {
namespace {

using detail::pack;
using detail::Request;
using detail::unpack;

/// A fault of the data or the options travels as a reply, as trying again wouldn't mend it.
struct Reply {
  enum class Kind { kAnswer, kUsageError, kInputError };
  Kind kind = Kind::kAnswer;
  /// The answer, or the message.
  Bytes body;
};

template <typename FindAnswer>
Bytes reply_with(const FindAnswer& find_answer) {
  try {
    return pack(Reply{Reply::Kind::kAnswer, pack(find_answer())});
  } catch (const UsageError& error) {
    return pack(Reply{Reply::Kind::kUsageError, error.what()});
  } catch (const InputError& error) {
    return pack(Reply{Reply::Kind::kInputError, error.what()});
  }
}

Request unpack_request(std::string_view bytes) {
  detail::Unpacker unpacker(bytes);
  if (const auto version = unpacker.take<std::string>(); version != ASHTRACE_VERSION) {
    throw std::runtime_error(
        formatted("the driver has ashtrace {} and a worker has {}; install the same on both",
                  version, ASHTRACE_VERSION));
  }
  return unpacker.take<Request>();
}

}  // namespace

namespace detail {

Bytes pack_request(const Request& request) { return pack(std::string(ASHTRACE_VERSION), request); }

template <typename Asked>
Asked::Answer open_reply(std::string_view reply) {
  if (reply.empty()) {
    return {};
  }
  const auto [kind, body] = unpack<Reply>(reply);
  if (kind == Reply::Kind::kUsageError) {
    throw UsageError(body);
  }
  if (kind == Reply::Kind::kInputError) {
    throw InputError(body);
  }
  return unpack<typename Asked::Answer>(body);
}

template ReadRequest::Answer open_reply<ReadRequest>(std::string_view);
template DealRequest::Answer open_reply<DealRequest>(std::string_view);
template CensusRequest::Answer open_reply<CensusRequest>(std::string_view);
template DrawRequest::Answer open_reply<DrawRequest>(std::string_view);
template CrowdsRequest::Answer open_reply<CrowdsRequest>(std::string_view);
template UnicityRequest::Answer open_reply<UnicityRequest>(std::string_view);
template SlotsRequest::Answer open_reply<SlotsRequest>(std::string_view);
template CountsRequest::Answer open_reply<CountsRequest>(std::string_view);
template SumsRequest::Answer open_reply<SumsRequest>(std::string_view);

}  // namespace detail

KeptAndReply read_part(std::string_view request, const std::string& path) {
  const auto read = std::get<detail::ReadRequest>(unpack_request(request));
  Records part;
  Bytes reply = reply_with([&] { return read.read(path, part); });
  return {pack(part), std::move(reply)};
}

std::vector<Bytes> split_part(std::string_view request, std::string_view part) {
  const auto deal = std::get<detail::DealRequest>(unpack_request(request));
  std::vector<Bytes> pieces;
  for (const Records& piece : deal.split(unpack<Records>(part))) {
    pieces.push_back(piece.people.empty() ? Bytes() : pack(piece));
  }
  return pieces;
}

KeptAndReply join_pieces(std::string_view request, const std::vector<std::string_view>& pieces) {
  const auto deal = std::get<detail::DealRequest>(unpack_request(request));
  std::vector<Records> unpacked(pieces.size());
  std::ranges::transform(pieces, unpacked.begin(), unpack<Records>);
  const Records shard = deal.join(std::exchange(unpacked, {}));
  return {pack(shard), reply_with([&] { return deal.answer(shard); })};
}

Bytes ask_shard(std::string_view request, std::string_view shard) {
  return std::visit(
      [&](const auto& asked) -> Bytes {
        if constexpr (requires { asked.answer(Records()); }) {
          return reply_with([&] { return asked.answer(unpack<Records>(shard)); });
        }
        throw std::logic_error("this request is not for a shard");
      },
      unpack_request(request));
}

Bytes merge_replies(std::string_view request, const std::vector<std::string_view>& replies) {
  return std::visit(
      [&]<typename Asked>(const Asked& asked) {
        return reply_with([&] {
          auto total = detail::open_reply<Asked>(replies.at(0));
          for (const std::string_view reply : std::span(replies).subspan(1)) {
            asked.merge(total, detail::open_reply<Asked>(reply));
          }
          return total;
        });
      },
      unpack_request(request));
}

}  // namespace ashtrace
