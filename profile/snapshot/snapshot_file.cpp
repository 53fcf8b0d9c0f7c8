// The frame around a snapshot's contents: a label with the format's number, then zstd with a checksum.
#include <fmt/core.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/log.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

namespace mda {
namespace {

// The label is a zstd skippable frame of 8 bytes, so `zstd -d` gives the bare FlatBuffer. The format's number ends it.
constexpr uint8_t snapshot_magic[] = {0x5d, 0x2a, 0x4d, 0x18, 8, 0, 0, 0, 'M', 'D', 'A', 0};
constexpr size_t label_size = sizeof snapshot_magic + 4;
constexpr int compression_level = 1;
constexpr int max_window_log = 24;         // zstd allocates the window that a frame claims
constexpr size_t frame_header_size = 18;   // at most
constexpr uint8_t frame_has_checksum = 4;  // a bit of the frame's fifth byte

[[noreturn]] void throw_cut_snapshot() { throw BadInput("the snapshot is cut short"); }

std::vector<uint8_t> decompress_frame(std::span<const uint8_t> frame) {
  const unsigned long long claimed = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (claimed == ZSTD_CONTENTSIZE_ERROR && frame.size() < frame_header_size) throw_cut_snapshot();
  if (claimed == ZSTD_CONTENTSIZE_ERROR || claimed == ZSTD_CONTENTSIZE_UNKNOWN || !(frame[4] & frame_has_checksum))
    throw BadInput("the snapshot is damaged: its zstd frame has no size or no checksum");
  if (claimed > max_snapshot_size)
    throw BadInput(fmt::format("the snapshot claims {} bytes, and the limit is {}", claimed, max_snapshot_size));

  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> zstd{ZSTD_createDCtx(), ZSTD_freeDCtx};
  if (!zstd) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(zstd.get(), ZSTD_d_windowLogMax, max_window_log);
  // The claim is believed only as far as the file's size makes it likely; past that, memory follows the real data.
  std::vector<uint8_t> contents(std::min<size_t>(claimed, 16 * frame.size()));
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  for (size_t done = 0;;) {
    ZSTD_outBuffer out{contents.data(), contents.size(), done};
    const size_t pending = ZSTD_decompressStream(zstd.get(), &out, &in);
    if (ZSTD_isError(pending)) throw BadInput(fmt::format("the snapshot is damaged: {}", ZSTD_getErrorName(pending)));
    if (pending == 0) break;
    done = out.pos;
    if (done == contents.size() && done < claimed)
      contents.resize(std::min<size_t>(claimed, 2 * done));
    else if (in.pos == in.size)
      throw_cut_snapshot();
  }
  if (in.pos != in.size) throw BadInput("the snapshot is damaged: other data follows it");
  return contents;
}

// Format 1 kept two of the fields among the flags.
void upgrade_from_format_1(Snapshot& snapshot) {
  if (snapshot.flags.erase("CostBenefitPolicy") != 0) snapshot.policy = "cost-benefit";
  if (const auto weight = snapshot.flags.extract("MergedWeightThousandths"))
    snapshot.merged_weight = saturate<uint64_t>(weight.mapped());
  if (!snapshot.merged_weight || !snapshot.layout.has_nonprofiled_count) return;

  // Its sums kept a call to a final method in the cell for overflow.
  snapshot.layout.has_spare_rows = true;
  for (Method& method : snapshot.methods) {
    MethodDataWriter mdo{method.mdo, snapshot.layout};
    for (const Record& record : mdo.records()) {
      if (!is_virtual_call(record.kind()) || record.type_profile().size != 0) continue;
      mdo.set_cell(record, cell::nonprofiled, record.count());
      mdo.set_cell(record, cell::count, 0);
    }
  }
}

}  // namespace

bool looks_like_snapshot(std::span<const uint8_t> start_of_file) {
  // The start of the magic is enough, so that a file cut there is reported as cut.
  const size_t size = std::min(start_of_file.size(), sizeof snapshot_magic);
  return size > 0 && std::equal(snapshot_magic, snapshot_magic + size, start_of_file.begin());
}

Snapshot decode_snapshot(std::span<const uint8_t> file) {
  if (!looks_like_snapshot(file)) throw BadInput(file.empty() ? "the file is empty" : "not an mda snapshot");
  if (file.size() < label_size) throw_cut_snapshot();
  const auto format = load_ordered<uint32_t>(file.data() + sizeof snapshot_magic, std::endian::little);
  if (format == 0) throw BadInput("the snapshot is damaged: there is no format 0");
  if (format > snapshot_format)
    throw Unsupported(fmt::format("the snapshot is of format {}, newer than this mda reads ({}); upgrade mda", format,
                                  snapshot_format));
  MDA_LOG(read, "{} bytes of format {}", file.size(), format);
  Snapshot snapshot = decode_snapshot_contents(decompress_frame(file.subspan(label_size)));
  if (format == 1) upgrade_from_format_1(snapshot);
  return snapshot;
}

std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot) {
  snapshot.check();  // never write what we would refuse to read
  const auto [storage, contents] = encode_snapshot_contents(snapshot);
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> zstd{ZSTD_createCCtx(), ZSTD_freeCCtx};
  if (!zstd) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, compression_level);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);

  // Left uninitialized, so that the pages which compression does not need are never touched.
  const size_t bound = ZSTD_compressBound(contents.size());
  const auto frame = std::make_unique_for_overwrite<uint8_t[]>(bound);
  const size_t size = ZSTD_compress2(zstd.get(), frame.get(), bound, contents.data(), contents.size());
  if (ZSTD_isError(size)) throw Error(fmt::format("cannot compress the snapshot: {}", ZSTD_getErrorName(size)));

  std::vector<uint8_t> file(label_size + size);
  std::copy(std::begin(snapshot_magic), std::end(snapshot_magic), file.begin());
  store_ordered(file.data() + sizeof snapshot_magic, snapshot_format, std::endian::little);
  std::copy_n(frame.get(), size, file.begin() + label_size);
  return file;
}

Snapshot read_snapshot(const std::string& path) {
  const std::string file = read_file(path, max_snapshot_size);
  return with_context(path, [&] { return decode_snapshot(as_bytes(file)); });
}

void write_snapshot(const Snapshot& snapshot, const std::string& path) {
  write_file(path, as_text(encode_snapshot(snapshot)));
}

}  // namespace mda
