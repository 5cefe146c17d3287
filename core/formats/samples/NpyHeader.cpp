#include "core/formats/samples/NpyHeader.h"

#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>

namespace quantlens::samples {
namespace {

struct NpyType {
  llvm::StringLiteral code;
  ElementType type;
};

constexpr std::array<NpyType, 12> npyTypes = {{{"b1", ElementType::Bool},
                                               {"i1", ElementType::Int8},
                                               {"i2", ElementType::Int16},
                                               {"i4", ElementType::Int32},
                                               {"i8", ElementType::Int64},
                                               {"u1", ElementType::UInt8},
                                               {"u2", ElementType::UInt16},
                                               {"u4", ElementType::UInt32},
                                               {"u8", ElementType::UInt64},
                                               {"f2", ElementType::Float16},
                                               {"f4", ElementType::Float32},
                                               {"f8", ElementType::Float64}}};

constexpr size_t longestHeader = 1 << 20;

[[noreturn]] void failOnDamage() {
  fail("its .npy header is damaged");
}

std::string readText(Stream &stream, size_t length) {
  std::string text(length, '\0');
  stream.read({reinterpret_cast<uint8_t *>(text.data()), length});
  return text;
}

/// What follows `key` in the text of a Python dictionary.
llvm::StringRef valueOf(llvm::StringRef dictionary, llvm::StringRef key) {
  llvm::StringRef rest = dictionary.split(key).second.ltrim("'\" ");
  if (!rest.consume_front(":"))
    failOnDamage();
  return rest.ltrim();
}

void parseType(llvm::StringRef text, NpyHeader &header) {
  if (text.starts_with("["))
    throw NotNumbers("it holds records; samples must be plain numbers");
  const llvm::StringRef described = text.ltrim("'\"").take_until(
      [](char character) { return character == '\'' || character == '"'; });
  const llvm::StringRef code = described.ltrim("<>|=");
  if (code.starts_with("O"))
    throw NotNumbers(
        "it holds pickled Python objects; samples must be plain numbers, all of one shape");
  const auto *known = std::ranges::find(npyTypes, code, &NpyType::code);
  if (known == npyTypes.end())
    throw NotNumbers(formatted(
        "its dtype is '{0}'; samples must be booleans, integers or floats of up to 64 bits",
        printable(described.take_front(20))));
  header.type = known->type;
  header.isBigEndian = described.starts_with(">");
}

Shape parseShape(llvm::StringRef text) {
  if (!text.consume_front("("))
    failOnDamage();
  Shape shape;
  // Python 2 wrote an L after each size.
  for (text = text.ltrim(); !text.starts_with(")"); text = text.ltrim("L, "))
    if (text.consumeInteger(10, shape.emplace_back()))
      failOnDamage();
  return shape;
}

} // namespace

NpyHeader readNpyHeader(Stream &stream, uint64_t byteCount) {
  const std::string start = readText(stream, npyMagic.size() + 2);
  if (!start.starts_with(npyMagic))
    fail("not a NumPy array");
  const int version = static_cast<uint8_t>(start[npyMagic.size()]);
  if (version < 1 || version > 3)
    fail("its .npy version is {0}; versions 1 to 3 can be read", version);
  const size_t lengthBytes = version == 1 ? 2 : 4;
  std::array<uint8_t, 4> lengthField{};
  stream.read({lengthField.data(), lengthBytes});
  const size_t length = llvm::support::endian::read32le(lengthField.data());
  if (length > longestHeader)
    failOnDamage();
  const std::string dictionary = readText(stream, length);

  NpyHeader header;
  parseType(valueOf(dictionary, "descr"), header);
  header.isFortranOrder = valueOf(dictionary, "fortran_order").starts_with("True");
  header.shape = parseShape(valueOf(dictionary, "shape"));

  const std::optional<int64_t> count = checkedElementCount(header.shape, INT64_MAX / 16);
  if (!count)
    failOnDamage();
  const uint64_t needed = start.size() + lengthBytes + length + *count * byteWidthOf(header.type);
  if (needed > byteCount)
    fail("the file is truncated: {0} values of shape {1} need {2} bytes, but it has {3}",
         nameOf(header.type), formatShape(header.shape), needed, byteCount);
  return header;
}

bool hasNpyType(ElementType type) {
  return std::ranges::find(npyTypes, type, &NpyType::type) != npyTypes.end();
}

std::string encodeNpyHeader(ElementType type, const Shape &shape) {
  std::string dictionary = byteWidthOf(type) == 1 ? "{'descr': '|" : "{'descr': '<";
  dictionary += std::ranges::find(npyTypes, type, &NpyType::type)->code;
  dictionary += "', 'fortran_order': False, 'shape': (";
  for (const int64_t size : shape)
    dictionary += std::to_string(size) + ", ";
  dictionary += "), }";

  std::string header = std::string(npyMagic) + std::string{1, 0, 0, 0};
  const size_t lengthAt = header.size() - 2;
  header += dictionary;
  // The format wants the elements aligned, after a final newline.
  header.resize(llvm::alignTo(header.size() + 1, 64), ' ');
  header.back() = '\n';
  llvm::support::endian::write16le(&header[lengthAt], header.size() - lengthAt - 2);
  return header;
}

} // namespace quantlens::samples
