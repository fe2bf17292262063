"""The `firstread` command, with ONNX Runtime held to AVX2 without VNNI.

python -m benchmarks.older_cpu COMMAND ...

ONNX Runtime has no switch for that. It asks the CPU once what it can do, so for that moment this thread has Linux trap
the CPUID instruction, and answers with the newer features left out. That needs `cpuid_fault` in /proc/cpuinfo.
"""

import ctypes
import mmap
import signal
from importlib import import_module
from pathlib import Path

from onnx import TensorProto, helper

from firstread.cli.main import main

_ARCH_PRCTL, _SET_CPUID, _SA_SIGINFO = 158, 0x1012, 4
# Places in a ucontext_t, in words of 8 bytes.
_RAX, _RBX, _RCX, _RDX, _RIP = 18, 16, 19, 17, 21
# void ask(leaf, subleaf, uint32 *answer): runs CPUID, and stores its four registers.
_ASK = bytes.fromhex("53 4989d0 89f8 89f1 0fa2 418900 41895804 41894808 4189500c 5b c3")
_HIDDEN = {
    (7, 0): (0, 0xDC230000, 0x00005842, 0x03C0010C),  # AVX-512 and AMX
    (7, 1): (0x00A00030, 0, 0, 0x00080430),  # AVX-VNNI, its successors, and AVX10
}


class _Action(ctypes.Structure):
    _fields_ = (
        ("handler", ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_uint64))),
        ("mask", ctypes.c_uint64 * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


def is_possible():
    return (info := Path("/proc/cpuinfo")).exists() and "cpuid_fault" in info.read_text()


def hold_onnx_runtime_to_avx2():
    libc = ctypes.CDLL(None)
    code = mmap.mmap(-1, mmap.PAGESIZE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    code.write(_ASK)
    kind = ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p)
    ask = kind(ctypes.addressof(ctypes.c_char.from_buffer(code)))

    def trap(on):
        assert libc.syscall(_ARCH_PRCTL, _SET_CPUID, int(not on)) == 0

    def answer(_signal, _info, registers):
        question, truth = (registers[_RAX] % 2**32, registers[_RCX] % 2**32), (ctypes.c_uint32 * 4)()
        trap(False)
        ask(*question, truth)
        trap(True)
        for place, value, hidden in zip((_RAX, _RBX, _RCX, _RDX), truth, _HIDDEN.get(question, [0] * 4), strict=True):
            registers[place] = value & ~hidden
        registers[_RIP] += 2

    import_module("firstread.models")  # which turns off ONNX Runtime's telemetry
    import_module("torch")  # which has switches of its own
    square = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1]) for name in "xy"]
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "x"], ["y"])], "any", square[:1], square[1:])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 18)])
    ours, before = _Action(_Action._fields_[0][1](answer), flags=_SA_SIGINFO), _Action()
    libc.sigaction(signal.SIGSEGV, ctypes.byref(ours), ctypes.byref(before))
    trap(True)
    try:
        import_module("firstread.models.onnx_files").session_of(model.SerializeToString())
    finally:
        trap(False)
        libc.sigaction(signal.SIGSEGV, ctypes.byref(before), None)


if __name__ == "__main__":
    hold_onnx_runtime_to_avx2()
    main()
