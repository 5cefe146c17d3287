#include "core/formats/samples/NpyWriter.h"

#include "core/formats/samples/NpyHeader.h"
#include "core/support/File.h"

namespace quantlens::samples {

void writeNpy(const std::filesystem::path &path, ElementType type, const Shape &shape,
              const Bytes &data, const Job &job) {
  writeFileAtomically(path, [&](llvm::raw_pwrite_stream &out) {
    constexpr size_t blockSize = 1 << 22;
    out << encodeNpyHeader(type, shape);
    for (size_t first = 0; first < data.size(); first += blockSize) {
      job.report("Saving the values", first, data.size());
      out.write(data.as<char>().data() + first, std::min(blockSize, data.size() - first));
    }
  });
}

} // namespace quantlens::samples
