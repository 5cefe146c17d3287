"""Builds a .tflite model of independent ops, each with inputs of its own."""

from dataclasses import dataclass, field

import flatbuffers
import numpy as np
from tensorflow.lite.python import schema_py_generated as schema


@dataclass
class Operand:
    """A model input, unless it is a constant or a variable. None stands for a left-out one."""

    value: np.ndarray
    is_constant: bool = False
    is_variable: bool = False
    scales: list[float] = field(default_factory=list)
    zero_points: list[int] = field(default_factory=list)
    axis: int = 0
    # 4 for a constant whose int8 values are stored two to a byte.
    bits: int | None = None

    @property
    def is_input(self) -> bool:
        return not self.is_constant and not self.is_variable


@dataclass
class Case:
    """One op. `table` names its options table, without "Options"; `options` are that table's."""

    operands: list[Operand | np.ndarray | None]
    table: str = ""
    options: dict = field(default_factory=dict)
    # Only their types and parameters count. By default one, of the first operand's type.
    results: list[Operand | type] | None = None
    # Only their types and parameters count.
    intermediates: list[Operand] = field(default_factory=list)

    def __post_init__(self):
        self.operands = [
            o if o is None or isinstance(o, Operand) else Operand(np.asarray(o))
            for o in self.operands
        ]
        self.results = [
            r if isinstance(r, Operand) else Operand(np.zeros((), r))
            for r in self.results or [self.operands[0].value.dtype]
        ]

    def __str__(self) -> str:
        def brief(operand: Operand | None) -> str:
            if operand is None:
                return "-"
            value = operand.value
            is_short = value.size <= 8 and value.dtype.kind == "i"
            return str(value.tolist()) if is_short else f"{value.dtype}{list(value.shape)}"

        return f"{', '.join(map(brief, self.operands))} {self.options}"


def pack_model(model: schema.ModelT) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def build_model(op: str, cases: list[Case]) -> tuple[bytes, dict[str, np.ndarray]]:
    """The model and its inputs by name. Result j of case i is named "result_i_j"."""
    model = schema.ModelT()
    graph = schema.SubGraphT()
    code = schema.OperatorCodeT()
    code.builtinCode = getattr(schema.BuiltinOperator, op)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    code.version = 2 if op == "BROADCAST_TO" else 1
    model.version, model.subgraphs, model.operatorCodes = 3, [graph], [code]
    model.buffers = [schema.BufferT()]
    graph.tensors, graph.operators, graph.inputs, graph.outputs = [], [], [], []
    inputs = {}

    def add_tensor(name: str, operand: Operand) -> int:
        tensor = schema.TensorT()
        tensor.name, tensor.shape = name, list(operand.value.shape)
        tensor.type = getattr(schema.TensorType, operand.value.dtype.name.upper())
        tensor.isVariable = operand.is_variable
        if operand.is_constant:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            data = np.frombuffer(operand.value.tobytes(), np.uint8)
            if operand.bits == 4:
                nibbles = np.pad(data & 15, (0, data.size % 2))
                tensor.type, data = schema.TensorType.INT4, nibbles[::2] | nibbles[1::2] << 4
            model.buffers[-1].data = data
        if operand.scales:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = operand.scales
            tensor.quantization.zeroPoint = operand.zero_points
            tensor.quantization.quantizedDimension = operand.axis
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    def add_operand(name: str, operand: Operand | None) -> int:
        if operand is None:
            return -1
        index = add_tensor(name, operand)
        if operand.is_input:
            graph.inputs.append(index)
            inputs[name] = operand.value
        return index

    for i, case in enumerate(cases):
        operator = schema.OperatorT()
        operator.inputs = [add_operand(f"in_{i}_{j}", o) for j, o in enumerate(case.operands)]
        operator.outputs = [add_tensor(f"result_{i}_{j}", r) for j, r in enumerate(case.results)]
        operator.intermediates = [
            add_tensor(f"inner_{i}_{j}", o) for j, o in enumerate(case.intermediates)
        ]
        if case.table:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{case.table}Options")
            operator.builtinOptions = getattr(schema, f"{case.table}OptionsT")()
            for name, value in case.options.items():
                assert hasattr(operator.builtinOptions, name), f"{case.table} has no {name}"
                setattr(operator.builtinOptions, name, value)
        graph.operators.append(operator)
        graph.outputs += operator.outputs

    return pack_model(model), inputs
