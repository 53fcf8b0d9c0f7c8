// Fuzzes the Harpoon parsers. The input is a numbering file, a form feed, and a results file.
#include <mda/profile/events/harpoon.h>
#include <mda/profile/report/allocations.h>
#include <mda/profile/support/files.h>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace harpoon = mda::harpoon;
  const std::string_view input = mda::as_text({data, size});
  const size_t split = input.find('\f');
  mda::AllocationProfile profile;
  try {
    profile = harpoon::parse_results(input.substr(split + 1), harpoon::parse_numbering(input.substr(0, split)));
  } catch (const mda::BadInput&) {
    return 0;
  }

  // Whatever was accepted must print, and must read back the same once written.
  mda::Output out;
  for (const mda::Format format : {mda::Format::text, mda::Format::json})
    mda::write_allocations(out, profile, {.format = format});
  const bool has_bytes = profile.sites.empty() || profile.sites[0].bytes;
  const auto form = has_bytes ? harpoon::Form::counts_and_bytes : harpoon::Form::counts_only;
  const auto numbering = harpoon::parse_numbering(harpoon::format_numbering(profile));
  if (harpoon::parse_results(harpoon::format_results(profile), numbering, form) != profile) std::abort();
  return 0;
}
