#include "core/formats/samples/NpyWriter.h"

#include "core/formats/samples/NpyHeader.h"
#include "core/support/Elements.h"
#include "core/support/File.h"

namespace quantlens::samples {

void writeNpy(const std::filesystem::path &path, ElementType type, const Shape &shape,
              const std::function<Bytes(size_t, size_t)> &elements, const Job &job) {
  writeFileAtomically(path, [&](llvm::raw_pwrite_stream &out) {
    constexpr size_t blockSize = 1 << 20;
    const size_t count = checkedElementCount(shape, INT64_MAX).value_or(0);
    out << encodeNpyHeader(type, shape);
    for (size_t first = 0; first < count; first += blockSize) {
      job.report("Saving the values", first, count);
      const Bytes block = elements(first, std::min(blockSize, count - first));
      out.write(block.as<char>().data(), block.size());
    }
  });
}

} // namespace quantlens::samples
