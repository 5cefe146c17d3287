#pragma once

#include "core/formats/samples/SampleReader.h"
#include "core/support/Elements.h"
#include "tests/testing/Testing.h"

#include <zip.h>

#include <map>
#include <numeric>

namespace quantlens::samples {
namespace fs = std::filesystem;

template <typename T>
std::string bytesOf(const std::vector<T> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}

/// A .npy file, written without the code under test.
inline std::string npy(const std::string &type, const std::string &shape, const std::string &data,
                       bool isFortran = false, char version = 1) {
  const std::string header = "{'descr': '" + type +
                             "', 'fortran_order': " + (isFortran ? "True" : "False") +
                             ", 'shape': (" + shape + "), }\n";
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

/// float32 values that count up from `first`.
inline std::string counting(const std::string &shape, size_t count, float first = 0) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return npy("<f4", shape, bytesOf(values));
}

inline std::vector<double> valuesOf(const Array &array) {
  Bytes wide = convertElements(array.type, array.data, ElementType::Float64);
  return {wide.writable<double>().begin(), wide.writable<double>().end()};
}

inline Input input(Shape shape, ElementType type = ElementType::Float32) {
  return {{"image"}, type, std::move(shape)};
}

class Samples : public ::testing::Test {
protected:
  fs::path npz(const std::map<std::string, std::string> &arrays, int method = ZIP_CM_DEFLATE,
               std::string_view name = "data.npz") {
    const fs::path path = folder / name;
    zip_t *archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto &[key, contents] : arrays) {
      zip_source_t *source = zip_source_buffer(archive, contents.data(), contents.size(), 0);
      zip_set_file_compression(archive, zip_file_add(archive, (key + ".npy").c_str(), source, 0),
                               method, 0);
    }
    zip_close(archive);
    return path;
  }

  fs::path file(const std::string &contents) { return folder.write("x.npy", contents); }

  /// Makes the folders on the way.
  fs::path place(const std::string &name) {
    fs::create_directories((folder / name).parent_path());
    return folder / name;
  }

  void put(const std::string &name, const std::string &contents) {
    place(name);
    folder.write(name, contents);
  }

  static std::vector<int64_t> labelsOf(SampleReader reader) {
    std::vector<int64_t> labels;
    labels.reserve(reader.size());
    for (size_t sample = 0; sample < reader.size(); ++sample)
      labels.push_back(reader.read(sample).label.value_or(-1));
    return labels;
  }

  static auto readingAll(const auto &source, const std::vector<Input> &inputs) {
    return [=] {
      SampleReader reader(source, inputs);
      for (size_t sample = 0; sample < reader.size(); ++sample)
        reader.next();
    };
  }

  testing::ScratchFolder folder;
};

inline auto remarks(const std::string &text) {
  return ::testing::Field(&Contents::remarks, ::testing::Contains(::testing::HasSubstr(text)));
}

} // namespace quantlens::samples
