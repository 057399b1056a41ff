import ctypes

library = ctypes.CDLL("libamdhip64.so")


def call(name, *arguments):
    words = [ctypes.c_void_p(one) if isinstance(one, int) else one for one in arguments]
    assert getattr(library, name)(*words) == 0


def make(name, *arguments):
    result = ctypes.c_void_p()
    call(name, ctypes.byref(result), *arguments)
    return result.value


def mem_address_reserve(size):
    return make("hipMemAddressReserve", size, 0, 0, 0)
