"""Whole models agree with TensorFlow Lite on every tensor, or are refused for a stated reason."""

import executor_checks
import numpy as np
from harness import MODELS, OPTIMIZED, TASKS, interpreter, parse_model, schema

# Each model that does not run, under what its message must say.
REFUSED = {
    "is quantized": """
        aeq_conv_fc_mnist_srq_a8w8 coral_deeplabv3_mnv2_dm05_pascal_quant
        coral_mobilenet_v1_0.25_128_quant coral_movenet_single_pose_lightning_ptq coral_split_concat
        dtln_model_quant_1 gen_qat_digits_cnn_4bit gen_qat_digits_per_channel_residual
        gen_resnet8_hybrid_buffer_offsets gen_resnet8_int16x8 litert_fc_qat litert_lstm_quantized
        litert_single_rsqrt_default_a16w8_recipe_quantized
        litert_static_w8_a16_quantized_attn_vec_einsum lyra_soundstream_encoder mlperf_ad01_int8
        mlperf_kws_ref_model mlperf_kws_ref_model_float32 mlperf_pretrainedResnet_quant
        mlperf_vww_96_int8 mltk_rock_paper_scissors tflm_dtln_noise_suppression
        tflm_hello_world_int8 tflm_keyword_scrambled tflm_micro_speech_quantized tflm_person_detect
        tflm_seanet_conv0 tflm_seanet_leaky_relu0 tflm_seanet_transpose_conv0
        tflm_trained_lstm_int8 wakeword_okay_nabu
    """,
    "is int8, but its kernel needs float32": "litert_blockwise_quantized",
    "it is a custom op": """
        coral_keras_lstm_mnist_ptq_edgetpu gen_no_builtin_erf_asinh litert_custom_sinh
        litert_multi_add_flex litert_sparse_tensor mediapipe_hair_segmentation
        mediapipe_selfie_segmentation tflm_audio_preprocessor_int8
    """,
    "has type string, which samples cannot supply": """
        litert_gather_string litert_while_op_with_forwarding_input
        support_test_model_nl_classifier_with_associated_label
        support_whitespace_tokenizer_flex_delegate
    """,
}
REASONS = {model: reason for reason, models in REFUSED.items() for model in models.split()}
TYPE_NAMES = {code: name for name, code in vars(schema.TensorType).items() if name.isupper()}


def random_samples(content: bytes, count: int = 2) -> dict[str, np.ndarray]:
    """Floats from 0.1 to 1, which suit roots and logarithms. Quantized inputs take any value, and
    all else is 0 or 1. A lone number is 1, since it may be a length.
    """
    graph = parse_model(content).subgraphs[0]
    keys = executor_checks.tensor_keys(graph)
    random = np.random.default_rng(1)
    samples = {}
    for index in graph.inputs:
        tensor = graph.tensors[index]
        shape = [count, *([] if tensor.shape is None else tensor.shape)]
        type_name = TYPE_NAMES[tensor.type].lower()
        values = random.uniform(0.1, 1, shape)
        if tensor.quantization and np.any(tensor.quantization.scale) and "int" in type_name:
            limits = np.iinfo(type_name)
            values = random.integers(limits.min, limits.max, shape, endpoint=True)
        elif values.size == count:
            values[:] = 1
        elif not type_name.startswith("float"):
            values = values.round()
        samples[keys[index]] = values.astype(type_name.replace("string", "int8"))
    return samples


class ModelTest(executor_checks.ExecutorTest):
    def test_tasks(self):
        for task in TASKS:
            with self.subTest(task.name):
                content = (task / "model.tflite").read_bytes()
                port = interpreter(content, OPTIMIZED).get_input_details()[0]
                x = np.load(task / "calib.npz")["x"][:3].reshape(3, *port["shape"])
                self.assert_agree(content, {port["name"]: x})

    def test_corpus(self):
        for path in MODELS:
            with self.subTest(path.stem):
                content = path.read_bytes()
                if path.stem in REASONS:
                    done, _ = self.run_ours(content, random_samples(content))
                    self.assertEqual(done.returncode, 2)
                    self.assertIn(REASONS[path.stem], done.stderr)
                else:
                    self.assert_agree(content, random_samples(content))
