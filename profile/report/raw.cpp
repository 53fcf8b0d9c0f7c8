// Lists cells by the record table alone, so a new kind of record needs no code here.
#include <fmt/core.h>
#include <mda/profile/report/raw.h>
#include <mda/profile/report/show.h>

namespace mda {
namespace {

// Two digits for each byte, `stride` characters apart.
void put_hex(char* text, std::span<const uint8_t> bytes, size_t stride) {
  for (size_t i = 0; i < bytes.size(); ++i) {
    text[i * stride] = "0123456789abcdef"[bytes[i] >> 4];
    text[i * stride + 1] = "0123456789abcdef"[bytes[i] & 15];
  }
}

Field field_of(const Record& record, uint32_t cell) {
  return record.layout().field(record.kind(), cell, record.cell_count());
}

bool holds_address(Field field) {
  return field.holds == Holds::klass || field.holds == Holds::type_entry || field.holds == Holds::method;
}

bool holds_signed(Field field) {
  return field.holds == Holds::signed_count || field.holds == Holds::displacement || field.holds == Holds::bci;
}

std::string cell_text(const Record& record, uint32_t cell) {
  const Field field = field_of(record, cell);
  if (holds_address(field)) return fmt::format("{:#x}", record.cell(cell));
  return holds_signed(field) ? std::to_string(record.signed_cell(cell)) : std::to_string(record.cell(cell));
}

}  // namespace

void write_raw_text(Output& out, const Record& record, size_t indent) {
  const Layout& layout = record.layout();
  const size_t offset_end = indent + 8, bytes_start = offset_end + 2, name_start = bytes_start + 3 * 8 + 1;
  std::string row;
  const auto write_row = [&](uint32_t start, uint32_t size, std::string_view name, std::string_view value) {
    const std::string offset = std::to_string(record.position() + start);  // at most 8 digits, by max_mdo_size
    row.assign(name_start, ' ').replace(offset_end - offset.size(), offset.size(), offset);
    put_hex(&row[bytes_start], record.bytes().subspan(start, size), 3);
    row.append(name).append(" ").append(value);
    out.write(out.styled(Style::dim, row));
    out.write("\n");
  };
  write_row(0, std::min<uint32_t>(layout.record_header_size, record.size()),
            record_kind(record.stored_kind()).hotspot_name, fmt::format("({} bytes)", record.size()));
  for (uint32_t cell = 0; cell < record.cell_count(); ++cell)
    write_row(layout.cell_offset(cell), layout.word_size, field_of(record, cell).name, cell_text(record, cell));
}

void write_raw_fields(Json& json, const Record& record) {
  json.field("offset", record.position()).field("size", record.size());
  json.field("record", record_kind(record.stored_kind()).hotspot_name);
  json.field("tag", record.bytes()[record_header::tag]).field("flags", record.flags());
  std::string hex(2 * record.bytes().size(), '0');
  put_hex(hex.data(), record.bytes(), 2);
  json.field("bytes", hex);
  json.array("cells", [&] {
    for (uint32_t cell = 0; cell < record.cell_count(); ++cell) {
      json.object([&] {
        const Field field = field_of(record, cell);
        json.field("name", field.name).key("value");
        if (holds_address(field))
          json.value(cell_text(record, cell));  // as text, since many JSON readers round large numbers
        else if (holds_signed(field))
          json.value(record.signed_cell(cell));
        else
          json.value(record.cell(cell));
      });
    }
  });
}

std::string to_string(const MethodData& mdo) {
  std::string text;
  for (const MethodData::Records& records : {mdo.records(), mdo.extra_records()}) {
    for (const Record& record : records) {
      if (!record) continue;
      text +=
          fmt::format("{} bci {} {}", record.position(), record.bci(), record_kind(record.stored_kind()).hotspot_name);
      if (record.flags() != 0) text += fmt::format(" flags={}", record.flags());
      if (const TrapState trap = record.trap_state()) {
        const DeoptReason reason = numbered_reason(mdo.layout(), trap.reason).value_or(DeoptReason::none);
        text += fmt::format(" trap={}{}", trap.many ? "many" : name(reason), trap.recompiled ? ",recompiled" : "");
      }
      for (uint32_t cell = 0; cell < record.cell_count(); ++cell)
        text += fmt::format(" {}={}", field_of(record, cell).name, cell_text(record, cell));
      text += '\n';
    }
  }
  return text;
}

}  // namespace mda
