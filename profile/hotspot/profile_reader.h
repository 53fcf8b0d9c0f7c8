// Reads the profiled methods of the classes that it is given, with the checks that keep a moving or unknown VM from
// being misread. Each thread of a walk has one.
#pragma once

#include <mda/profile/hotspot/metadata.h>
#include <mda/profile/snapshot/snapshot.h>

#include <deque>
#include <set>

namespace mda::hotspot {

struct ListedClass {
  Address klass, loader;
  const std::optional<std::string>* loader_name;
};

// A method in an AOT cache.
struct ArchivedMethod {
  Address method, mdo, counters;
  uint32_t highest_level;
};

class ProfileReader {
 public:
  struct Counted {
    uint32_t invocations, backedges, interpreted_calls, creation_mileage;
  };
  struct Found {
    Method method = {};  // its MDO stays empty if it has to be skipped
    size_t rank = 0;     // of its class, in the walk
    Address address = 0, mdo = 0, counters = 0, code = 0;
    uint32_t parameter_slots = 0;
    std::optional<Counted> counted = {};
  };

  // `empty` has the VM's Layout and flags.
  ProfileReader(const Metadata& metadata, const Snapshot& empty);

  // First each class or method, then the rest. False if the class has gone.
  bool add_class(const ListedClass& listed, size_t rank);
  void add_archived(const ArchivedMethod& archived);
  void read_profiles();
  void read_levels();

  // What fails on cached memory may only have been stale, so it gets a second try before it is skipped.
  bool attempt(const char* things, const auto& read) {
    for (int tries = 0; tries < 2; ++tries) {
      suspect_.clear();
      try {
        read();
        return true;
      } catch (const BadInput& error) {
        note_failure(things, error, tries != 0);
      }
    }
    return false;
  }

  std::deque<Found> found;
  std::unordered_map<uint64_t, std::string> classes, trap_methods;
  std::set<Address> checked_classes;  // of casts and instanceof
  std::map<std::string, uint64_t> skipped;

  // What tells against the Layout.
  size_t undecodable = 0, implausible_counters = 0;
  std::string first_error;
  bool has_ir_size = false;

 private:
  void note_failure(const char* things, const BadInput& error, bool is_final);
  void decode_part(const Method& method, const auto& decode);
  const ConstantPool& pool_of(Address method);
  Found read_method(Address address, const std::string& class_name);
  void add_loaded(const ListedClass& listed, size_t rank, const std::string& class_name, Address address);
  void read_mdo(Found& each);
  void read_counters(Found& each);
  void add_counts(Method& method, const Counted& counted) const;
  std::optional<uint32_t> osr_level(Address klass, Address method);
  void name_pointers(const MethodData& mdo);

  const Metadata& metadata_;
  Reader& reader_;
  const VmOffsets& at_;
  const Snapshot& vm_;
  // Without tiers, JDK 8 and 11 count calls elsewhere, and judge maturity by the distance run since the MDO was made.
  const bool counts_by_mileage_;
  const bool never_mature_;

  std::optional<ConstantPool> pool_;  // of the present class
  uint64_t bytes_read_ = 0;
  std::string suspect_;
};

}  // namespace mda::hotspot
