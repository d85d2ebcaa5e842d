#include "ashtrace/io/flows_reader.hpp"

#include <gmock/gmock.h>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/writers.hpp"
#include "io/folder.hpp"

namespace ashtrace {
namespace {

class FlowsReader : public testing::InFolder {
 protected:
  FlowsReading read(const std::string& text, CountsSource source = {}) const {
    source.path = write("flows.csv", text);
    return read_flows(source);
  }

  /// "A>B=12 B>A<5; A>B=?", slot by slot.
  static std::string spell(const PublishedFlows& flows) {
    std::string text;
    for (SlotId slot = 0; slot < flows.cells.size(); ++slot) {
      text += slot > 0 ? "; " : "";
      for (const auto& [origin, destination, kind, value] : flows.cells[slot]) {
        text += formatted("{}>{}{}{} ", flows.places.name(origin), flows.places.name(destination),
                          kind == PublishedCell::Kind::kHidden ? '<' : '=',
                          kind == PublishedCell::Kind::kUnknown ? "?" : formatted("{}", value));
      }
      text.pop_back();
    }
    return text;
  }
};

TEST_F(FlowsReader, EverySpellingGivesTheSameTableWithHiddenCellsApartFromZeros) {
  for (const char* text : {
           "time,origin,destination,count\n2024-05-13 09:00,A,AB,\n2024-05-13 08:00,AB,A,<5\n"
           "2024-05-13 08:00,A,AB,1200\n2024-05-13 08:00,A,A,0\n2024-05-13 09:00,A,A,8\n",
           "Trips in May\n\nDate;Hour;From zone;To zone;Trips\r\n13.05.2024;8;A;A;0\r\n"
           "13.05.2024;8;A ;AB;1.200\r\n13.05.2024;8;AB;A;1-4\r\n13.05.2024;8;A;Total;1.200\r\n"
           "13.05.2024;9;A;AB;n/a\r\n13.05.2024;9;A;A;8\r\n",
       }) {
    const PublishedFlows flows = read(text).flows;
    EXPECT_EQ(spell(flows), "A>A=0 A>AB=1200 AB>A<5; A>A=8 A>AB=?") << text;
    EXPECT_EQ(flows.timeline.label(1), "2024-05-13T09:00:00");
    EXPECT_EQ(flows.places.size(), 2);
  }
}

TEST_F(FlowsReader, ATableWithNoTimesHasOneSlot) {
  const FlowsReading reading =
      read("origin,destination,flow,mode\nA,B,*,bus\nB,A,7,bus\n", {.hidden_below = 3});
  EXPECT_EQ(spell(reading.flows), "A>B<3 B>A=7");
  EXPECT_TRUE(reading.flows.timeline.length.is_none());
  EXPECT_EQ(reading.flows.absent_below, 3);
  EXPECT_THAT(reading.columns_not_read, ::testing::ElementsAre("mode"));
  EXPECT_EQ(reading.notes.size(), 1);
}

TEST_F(FlowsReader, SubgroupsAreNotTakenForOneFlow) {
  EXPECT_THROW(read("origin,destination,count,sex\nA,B,4,f\nA,B,7,m\n"), InputError);
}

TEST_F(FlowsReader, TripsAndCountsAreNotFlows) {
  EXPECT_TRUE(holds_flows({write("a.csv", "time,origin,destination,count,margin\n")}));
  EXPECT_FALSE(holds_flows({write("b.csv", "time,place,count\n")}));
  EXPECT_FALSE(holds_flows({write("c.csv", "start_time,start_place,end_time,end_place\n")}));
}

TEST_F(FlowsReader, ReadsWhatWasWrittenWhateverThePlacesAreCalled) {
  using Kind = PublishedCell::Kind;
  PublishedFlows flows{{.names = {"007", "7", "=A1", "a,b"}}, {{}, {}, {{1715558400, 0}}}};
  flows.cells.add_group(std::vector<PublishedFlow>{
      {0, 2, Kind::kShown, 9}, {1, 3, Kind::kHidden, 5}, {2, 0, Kind::kShown, 0}});
  for (const char* name : {"flows.csv", "flows.parquet"}) {
    write_flows(path(name), flows);
    EXPECT_EQ(spell(read_flows({path(name)}).flows), spell(flows)) << name;
  }
}

}  // namespace
}  // namespace ashtrace
