#include "core/propagation/DeviceTarget.h"

#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/JsonFields.h"
#include "core/support/Text.h"

namespace quantlens::propagation {
using llvm::ArrayRef;
using llvm::StringRef;
namespace json = llvm::json;
using enum PortKind;

namespace {

constexpr int64_t formatVersion = 1;

bool fits(PortKind kind, ir::QuantizedType type) {
  if (kind == Any || !type)
    return true;
  return ir::paramsOf(type).storage ==
         quant::Storage::of(kind == Int32 ? 32 : 8, /*isSigned=*/true, kind == NarrowInt8);
}

bool fitsAll(ArrayRef<PortKind> kinds, ArrayRef<ir::QuantizedType> types) {
  return std::ranges::equal(kinds, types, fits);
}

std::vector<PortKind> portKindsOf(const JsonFields &fields, StringRef name) {
  static const std::map<std::string, PortKind> kinds = {
      {"any", Any}, {"qi8", Int8}, {"qi8n", NarrowInt8}, {"qi32", Int32}};
  std::vector<PortKind> ports;
  for (const std::string &word : fields.get<std::vector<std::string>>(name)) {
    if (!kinds.contains(word))
      fail("'{0}' in {1} is none of qi8, qi8n, qi32, any", printable(word), name);
    ports.push_back(kinds.at(word));
  }
  return ports;
}

DeviceKernel readKernel(const JsonFields &fields) {
  DeviceKernel kernel{.typesConstants = true};
  if (fields.find("inputs") || fields.find("outputs"))
    kernel.signature = {portKindsOf(fields, "inputs"), portKindsOf(fields, "outputs")};
  ir::OpFacts &facts = kernel.constraints;
  const auto constraint = fields.get<std::string>("constraint");
  if (constraint == "OutputInputSameScale")
    facts.sameScale = {ir::allPorts, ir::allPorts};
  else if (constraint == "CustomScale")
    facts.bias = {2, 0, 1};
  else if (constraint != "OutputInputFreeScale")
    fail("'{0}' is none of OutputInputSameScale, OutputInputFreeScale, CustomScale",
         printable(constraint));
  facts.weights = facts.bias ? ir::port(1) : 0;
  facts.weightAxis = fields.get<int>("weight_axis", -1);
  if (const json::Value *value = fields.find("fixed_output")) {
    const JsonFields fixed(*value, {"scale", "zero_point"});
    facts.fixedInt8 = {fixed.get<double>("scale"), fixed.get<int>("zero_point")};
    const quant::Params params{
        {}, {static_cast<float>(facts.fixedInt8.scale)}, {facts.fixedInt8.zeroPoint}};
    if (const std::string fault = quant::faultIn(params, std::nullopt); !fault.empty())
      fail("fixed_output: {0}", fault);
  }
  return kernel;
}

} // namespace

DeviceTarget DeviceTarget::load(const std::string &nameOrPath) {
  if (nameOrPath != "cpu" && nameOrPath != "tflite")
    return read(nameOrPath);
  DeviceTarget target;
  const KernelSignature binary{{Int8, Int8}, {Int8}};
  target.add("generic.concat", {binary, {.sameScale = {ir::allPorts, ir::allPorts}}});
  target.add("generic.mul", {binary, {}});
  for (const char *name : {"generic.mul_add", "generic.matmul_add"})
    target.add(name, {KernelSignature{{Int8, NarrowInt8, Any}, {Int8}}, {.bias = {2, 0, 1}}});
  if (nameOrPath == "tflite")
    for (const ir::OpFacts &facts : ir::opTable())
      if (facts.int8 == ir::Support::Runs)
        target.add(facts.opName(), {std::nullopt, facts, /*typesConstants=*/true});
  return target;
}

DeviceTarget DeviceTarget::read(const std::filesystem::path &path) {
  const Bytes file = readFile(path);
  return concerning(path.string(), [&] {
    const json::Value parsed = parseJson(textOf(file));
    const JsonFields fields(parsed, {"version", "extends", "kernels"});
    if (const auto version = fields.get<int64_t>("version", formatVersion);
        version != formatVersion)
      fail("it has version {0}; QuantLens reads version {1}", version, formatVersion);
    const json::Array *kernels =
        fields.find("kernels") ? fields.find("kernels")->getAsArray() : nullptr;
    if (!kernels)
      fail("'kernels' must be a list");

    DeviceTarget target;
    for (size_t index = 0; index < kernels->size(); ++index) {
      concerning(formatted("kernel {0}", index + 1), [&] {
        const JsonFields kernel((*kernels)[index], {"name", "inputs", "outputs", "constraint",
                                                    "weight_axis", "fixed_output"});
        target.add(kernel.get<std::string>("name"), readKernel(kernel));
      });
    }
    if (const auto base = fields.get<std::string>("extends", ""); base == "cpu" || base == "tflite")
      target.kernels_.merge(load(base).kernels_);
    else if (!base.empty())
      fail("'extends' must be cpu or tflite, not '{0}'", printable(base));
    return target;
  });
}

void DeviceTarget::add(const std::string &name, DeviceKernel kernel) {
  std::vector<DeviceKernel> &variants = kernels_[name];
  if (llvm::any_of(variants,
                   [&](const DeviceKernel &other) { return other.signature == kernel.signature; }))
    fail("'{0}' is listed twice with the same signature", printable(name));
  variants.push_back(std::move(kernel));
}

const DeviceKernel *DeviceTarget::find(StringRef name, ArrayRef<ir::QuantizedType> inputs,
                                       ArrayRef<ir::QuantizedType> outputs) const {
  const auto variants = kernels_.find(name.str());
  if (variants == kernels_.end())
    return nullptr;
  for (const DeviceKernel &kernel : variants->second)
    if (!kernel.signature ||
        (fitsAll(kernel.signature->inputs, inputs) && fitsAll(kernel.signature->outputs, outputs)))
      return &kernel;
  return nullptr;
}

} // namespace quantlens::propagation
