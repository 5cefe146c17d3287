#include "core/formats/samples/Binding.h"

#include "core/formats/samples/Folder.h"
#include "core/formats/samples/Labels.h"
#include "core/formats/samples/Pixels.h"
#include "core/support/Error.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace quantlens::samples {
namespace fs = std::filesystem;
namespace {

using Arrays = std::vector<ArraySource>;

std::vector<std::string> namesOf(std::span<const ArraySource> arrays) {
  std::vector<std::string> names;
  for (const ArraySource &array : arrays)
    names.push_back(array.name);
  return names;
}

std::string folderName(const fs::path &folder) {
  return folder.filename().string();
}

/// Removes and returns the first of `items` that has one of `names`.
template <typename Item, typename Names, typename NameOf>
std::optional<Item> takeNamed(std::vector<Item> &items, const Names &names, NameOf nameOf) {
  for (const auto &name : names) {
    if (const auto found = std::ranges::find(items, name, nameOf); found != items.end()) {
      Item item = std::move(*found);
      items.erase(found);
      return item;
    }
  }
  return std::nullopt;
}

[[noreturn]] void failUnnamed(const char *thing, const Input &input,
                              std::span<const std::string> found) {
  std::string otherNames;
  for (const std::string &name : llvm::drop_begin(input.names))
    otherNames += " or '" + printable(name) + "'";
  fail("no {0} is named after {1}{2}; found {3}. Give each input's samples its name", thing,
       describe(input), otherNames, found.empty() ? "none" : listNames(found));
}

/// An archive that is open only while it is read: a folder may hold more than a process may open.
Arrays arraysWithin(const ArraySource &archive) {
  Arrays arrays = concerning(describe(archive), [&] { return listArrays(archive.path); });
  for (ArraySource &array : arrays) {
    array.nameInFolder = archive.nameInFolder;
    array.open = [path = archive.path, name = array.name] {
      Arrays present = listArrays(path);
      const auto same = takeNamed(present, std::array{name}, &ArraySource::name);
      if (!same)
        fail("the file changed while it was being read");
      return same->open();
    };
  }
  return arrays;
}

class Binder {
public:
  Binder(const Source &source, std::span<const Input> inputs)
      : source_(source), inputs_(inputs), folder_(source.path, source.imageDecoder.get()) {
    binding_.arraysByInput.resize(inputs.size());
  }

  Binding bind() {
    std::error_code ignored;
    if (fs::is_directory(source_.path, ignored))
      addFolder(folder_.list(source_.path));
    else
      addFile(listArrays(source_.path), /*isOneOfMany=*/false);
    if (binding_.sampleCount == 0) {
      const std::vector<std::string> skipped = folder_.remarks();
      fail("it holds no samples: there is no .npy, .npz, .bin or image file with any in it{0}",
           skipped.empty() ? "" : ". " + skipped.front());
    }
    if (!binding_.labels.empty() && std::ssize(binding_.labels) != binding_.sampleCount) {
      binding_.labels.clear();
      remark("Only some samples have labels, so none is used.");
    }
    llvm::append_range(binding_.remarks, folder_.remarks());
    return std::move(binding_);
  }

private:
  /// Once, however many files give cause.
  void remark(const std::string &sentence) {
    if (!llvm::is_contained(binding_.remarks, sentence))
      binding_.remarks.push_back(sentence);
  }

  BoundArray fit(const ArraySource &array, const Input &input, bool isOneOfMany) const {
    return fitArray(array, input,
                    {isOneOfMany, source_.normalisation && takesPixels(input, inputs_)});
  }

  bool fitsOnlyInput(const ArraySource &array, bool isOneOfMany) const {
    try {
      return fit(array, inputs_[0], isOneOfMany).sampleCount > 0;
    } catch (const Error &) {
      return false;
    }
  }

  /// Appends the samples that the arrays hold for each input. Returns how many they are.
  int64_t add(std::span<const Arrays> arraysByInput, bool isOneOfMany) {
    std::optional<int64_t> agreed;
    for (const auto [input, arrays, bound] :
         llvm::zip_equal(inputs_, arraysByInput, binding_.arraysByInput)) {
      int64_t count = 0;
      for (const ArraySource &array : arrays) {
        BoundArray fitted = fit(array, input, isOneOfMany);
        if (fitted.sampleCount == 0 && !isOneOfMany)
          fail("{0} holds no samples", describe(array));
        fitted.firstSample = binding_.sampleCount + count;
        count += fitted.sampleCount;
        limits::checkSamples(binding_.sampleCount + count);
        if (array.encoding == Encoding::Raw)
          remark(formatted("Raw bytes for {0} are read as {1}.", describe(input),
                           nameOf(fitted.type)));
        else if (input.isQuantized && array.encoding == Encoding::Npy && !isFloat(fitted.type) &&
                 fitted.type != input.type && !source_.normalisation)
          remark(formatted("The {0} numbers for {1} are taken for real values and quantized; only "
                           "{2} goes in as it is.",
                           nameOf(fitted.type), describe(input), nameOf(input.type)));
        if (fitted.sampleCount > 0)
          bound.push_back(std::move(fitted));
      }
      const auto holder = [](const Arrays &some, const Input &fed) {
        return some.size() == 1 ? describe(some.front()) : "the folder for " + describe(fed);
      };
      if (agreed && count != *agreed)
        fail("{0} holds {1}, but {2} holds {3}; each input needs as many", holder(arrays, input),
             formatCount(count, "sample"), holder(arraysByInput[0], inputs_[0]), *agreed);
      agreed = count;
    }
    binding_.sampleCount += *agreed;
    return *agreed;
  }

  /// Removes the labels from `arrays`, unless an input needs that array.
  std::optional<ArraySource> takeLabels(Arrays &arrays) const {
    std::vector<std::string_view> names;
    for (const std::string_view name : labelArrayNames) {
      const auto claims = [&](const Input &input) { return llvm::is_contained(input.names, name); };
      if (llvm::none_of(inputs_, claims))
        names.push_back(name);
    }
    return takeNamed(arrays, names, [](const ArraySource &array) {
      return array.encoding == Encoding::Npy ? std::string_view(array.name) : "";
    });
  }

  void addLabels(const std::optional<ArraySource> &array, int64_t count) {
    if (!array || count == 0)
      return;
    if (const std::optional<std::vector<int64_t>> labels = readLabels(*array, count))
      llvm::append_range(binding_.labels, *labels);
    else
      remark(formatted(
          "'{0}' holds no class number or one-hot row for each sample, so it gives no labels.",
          printable(array->name)));
  }

  /// For a model with one input: the only array that it can take, whatever its name.
  std::optional<ArraySource> onlyFitting(const Arrays &arrays, bool isOneOfMany) {
    if (arrays.size() == 1)
      return arrays.front();
    Arrays fitting;
    llvm::copy_if(arrays, std::back_inserter(fitting),
                  [&](const ArraySource &array) { return fitsOnlyInput(array, isOneOfMany); });
    // The largest was probably meant, so say what is wrong with it.
    if (fitting.empty())
      fit(*std::ranges::max_element(arrays, {}, &ArraySource::byteCount), inputs_[0], isOneOfMany);
    if (fitting.size() != 1)
      return std::nullopt;
    remark(formatted("Array '{0}' feeds {1}, since no other has its shape.",
                     printable(fitting.front().name), describe(inputs_[0])));
    return fitting.front();
  }

  /// The arrays of one file hold all inputs, and maybe labels.
  int64_t addFile(Arrays arrays, bool isOneOfMany, bool wantsLabels = true) {
    const std::optional<ArraySource> labels = arrays.size() > 1 ? takeLabels(arrays) : std::nullopt;
    const std::vector<std::string> names = namesOf(arrays);
    std::vector<Arrays> arraysByInput;
    // Searching all arrays for each of thousands of inputs would take long.
    std::map<std::string, Arrays> byName;
    for (const ArraySource &array : arrays)
      byName[array.name].push_back(array);
    for (const Input &input : inputs_) {
      std::optional<ArraySource> array;
      for (auto name = input.names.begin(); !array && name != input.names.end(); ++name)
        array = takeNamed(byName[*name], std::array{*name}, &ArraySource::name);
      if (!array && inputs_.size() == 1)
        array = onlyFitting(arrays, isOneOfMany);
      if (!array)
        failUnnamed("array", input, names);
      arraysByInput.push_back({std::move(*array)});
    }
    const int64_t count = add(arraysByInput, isOneOfMany);
    if (wantsLabels)
      addLabels(labels, count);
    return count;
  }

  /// Files of one encoding, each of which holds all inputs.
  int64_t addFiles(const Arrays &files, bool wantsLabels) {
    if (files.empty() || files.front().encoding != Encoding::Npz)
      return add({&files, 1}, /*isOneOfMany=*/true);
    int64_t count = 0;
    for (const ArraySource &archive : files)
      count += addFile(arraysWithin(archive), /*isOneOfMany=*/true, wantsLabels);
    return count;
  }

  /// Each input has a file or a subfolder of its name. Returns the first input that has none.
  const Input *addNamed(Listing listing) {
    std::vector<std::optional<ArraySource>> files;
    std::vector<std::optional<fs::path>> subfolders;
    for (const Input &input : inputs_) {
      // One image among many may well be called "input".
      files.push_back(takeNamed(listing.files, input.names, [&](const ArraySource &file) {
        return file.encoding == Encoding::Npy ||
                       (inputs_.size() > 1 && file.encoding != Encoding::Npz)
                   ? file.name
                   : "";
      }));
      subfolders.push_back(files.back() ? std::nullopt
                                        : takeNamed(listing.subfolders, input.names, folderName));
      if (!files.back() && !subfolders.back())
        return &input;
    }
    folder_.skip(listing.files);
    folder_.skip(listing.subfolders);
    if (inputs_.size() == 1 && subfolders[0]) {
      addUnnamed(folder_.list(*subfolders[0]));
      return nullptr;
    }
    std::vector<Arrays> arraysByInput;
    for (const auto [file, subfolder] : llvm::zip_equal(files, subfolders)) {
      Arrays arrays = file ? Arrays{*file} : folder_.filesBelow(folder_.list(*subfolder));
      folder_.keepOnly(mainEncodingOf(arrays), arrays);
      arraysByInput.push_back(std::move(arrays));
    }
    add(arraysByInput, /*isOneOfMany=*/true);
    return nullptr;
  }

  /// With the rule that gave them.
  std::pair<std::vector<int64_t>, std::string_view> classesOf(std::span<const std::string> names,
                                                              const fs::path &classList) {
    const std::vector<int64_t> lines =
        linesOf(names, classList.empty() ? inputs_[0].classList : folder_.readClassList(classList));
    const auto missing = std::ranges::find(lines, -1);
    if (missing == lines.end())
      return {lines, classList.empty() ? ", by the model's own list" : ""};
    if (!classList.empty())
      fail("{0} has no line for the class folder '{1}'; add it there, or remove that file",
           classListName, printable(names[missing - lines.begin()]));
    return {numberClasses(names), ""};
  }

  void addClasses(std::span<const std::string> names, std::span<const Arrays> filesByClass,
                  const fs::path &classList) {
    const auto [numbers, rule] = classesOf(names, classList);
    constexpr size_t mostListed = 6;
    std::string list;
    for (const auto [index, name, files, number] : llvm::enumerate(names, filesByClass, numbers)) {
      const int64_t count = addFiles(files, /*wantsLabels=*/false);
      binding_.labels.insert(binding_.labels.end(), count, number);
      if (index <= mostListed)
        list += index == mostListed
                    ? ", ..."
                    : formatted("{0}'{1}' is {2}", index == 0 ? "" : ", ", printable(name), number);
    }
    remark(formatted("Labels come from {0}{2} ({1}).", formatCount(names.size(), "class folder"),
                     list, rule));
  }

  /// The folder's own files or, if there are more, those of its subfolders.
  void addUnnamed(Listing listing) {
    // One such file may hold more samples than all the others.
    const bool hasNpy = llvm::any_of(listing.files, [&](const ArraySource &file) {
      return file.encoding == Encoding::Npy && fitsOnlyInput(file, /*isOneOfMany=*/true);
    });
    std::vector<std::string> names;
    std::vector<Arrays> filesByClass;
    Arrays below;
    // In train/cats/1.jpg, "train" is no class.
    bool areClasses = !hasLabelFile_;
    for (const fs::path &subfolder : hasNpy ? std::span<fs::path>() : listing.subfolders) {
      Listing inner = folder_.list(subfolder);
      const bool hasOwnFiles = !inner.files.empty();
      Arrays files = folder_.filesBelow(std::move(inner));
      areClasses &= hasOwnFiles || files.empty();
      llvm::append_range(below, files);
      names.push_back(folderName(subfolder));
      filesByClass.push_back(std::move(files));
    }
    if (below.size() <= listing.files.size()) {
      folder_.skip(listing.subfolders);
      folder_.keepOnly(hasNpy ? Encoding::Npy : mainEncodingOf(listing.files), listing.files);
      addFiles(listing.files, !hasLabelFile_);
      return;
    }
    folder_.skip(listing.files);
    const Encoding encoding = mainEncodingOf(below);
    for (Arrays &files : filesByClass)
      folder_.keepOnly(encoding, files);
    if (areClasses && (names.size() > 1 || !listing.classList.empty()))
      return addClasses(names, filesByClass, listing.classList);
    for (const Arrays &files : filesByClass)
      addFiles(files, !hasLabelFile_);
    remark(formatted("The files of {0} are taken together ({1}).",
                     formatCount(names.size(), "subfolder"), listNames(names)));
  }

  void addFolder(Listing listing) {
    // Unpacking an archive leaves its folder within another.
    if (listing.files.empty() && listing.subfolders.size() == 1 && listing.classList.empty())
      return addFolder(folder_.list(listing.subfolders.front()));
    const bool isAlone = listing.files.size() == 1 && listing.subfolders.empty();
    const std::optional<ArraySource> labels = isAlone ? std::nullopt : takeLabels(listing.files);
    hasLabelFile_ = labels.has_value();

    const Input *unnamed = addNamed(listing);
    if (unnamed && inputs_.size() == 1) {
      addUnnamed(std::move(listing));
    } else if (unnamed && llvm::any_of(listing.files, isArchive)) {
      folder_.skip(listing.subfolders);
      folder_.keepOnly(Encoding::Npz, listing.files);
      addFiles(listing.files, !hasLabelFile_);
    } else if (unnamed) {
      std::vector<std::string> found;
      llvm::append_range(found, llvm::map_range(listing.subfolders, folderName));
      llvm::append_range(found, namesOf(listing.files));
      failUnnamed("file or subfolder", *unnamed, found);
    }
    addLabels(labels, binding_.sampleCount);
  }

  static bool isArchive(const ArraySource &file) { return file.encoding == Encoding::Npz; }

  const Source &source_;
  std::span<const Input> inputs_;
  Folder folder_;
  Binding binding_;
  /// Its labels count in place of those of class folders and archives.
  bool hasLabelFile_ = false;
};

} // namespace

bool takesPixels(const Input &input, std::span<const Input> inputs) {
  const std::optional<ImageLayout> layout = imageLayoutOf(input);
  return (isFloat(input.type) || input.isQuantized) &&
         (inputs.size() == 1 || (layout && layout->channelAxis));
}

Binding bindArrays(const Source &source, std::span<const Input> inputs) {
  if (inputs.empty())
    fail("the model has no inputs to take samples");
  return Binder(source, inputs).bind();
}

} // namespace quantlens::samples
