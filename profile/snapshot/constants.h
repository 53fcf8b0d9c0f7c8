// The digest of a constant that ldc loads. A snapshot keeps it in place of the constant, which may be a secret. Every
// source and every release must give the same digest for the same constant.
#pragma once

#include <cstdint>
#include <string_view>

#include <mda/layout/pool_tag.h>

namespace mda {

// `text` is a string's bytes as the class file has them, or a method type's descriptor. For a class, a handle's member
// and a dynamic constant it is the text of a Reference.
uint32_t text_digest(PoolTag kind, std::string_view text);
uint32_t number_digest(PoolTag kind, uint64_t bits);  // an int or a float is the low half

}  // namespace mda
