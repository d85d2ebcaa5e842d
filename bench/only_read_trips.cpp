// Reads a file of trips into memory and does nothing else, for the benchmarks to compare with.
#include <iostream>

#include "ashtrace/io/trip_reader.hpp"

int main(int count, char** arguments) {
  ashtrace::TraceSource source;
  source.paths.assign(arguments + 1, arguments + count);
  std::cout << ashtrace::read_trip_positions(source).trips.rows.size() << '\n';
}
