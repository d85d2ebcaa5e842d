// The input is a pattern's line, and then a time or a number.
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/time_text.hpp"
#include "fuzz.hpp"

using namespace ashtrace::detail;

void fuzz(std::string_view bytes) {
  const std::string pattern(take_line(bytes));
  allowing_refusal([&] { parse_patterned_time(bytes, pattern); });
  parse_time_of_day(bytes);
  parse_written_time(bytes, DateOrder::kMonthFirst);
  for (const LoneMark mark :
       {LoneMark::kDecimal, LoneMark::kThousands, LoneMark::kEnglish, LoneMark::kUnknown}) {
    parse_number(bytes, mark);
  }

  // What the fast path takes, the general one must read alike.
  const auto general = parse_written_time(bytes, DateOrder::kDayFirst);
  PlainTimes fast;
  parse_iso_times({&bytes, 1}, fast);
  if (!fast.locals.empty()) {
    require(general && general->local == fast.locals[0] &&
            general->offset.value_or(PlainTimes::kNoOffset) == fast.offsets[0]);
  }
}
