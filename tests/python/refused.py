import contextlib

import torch

with contextlib.suppress(BaseException):
    torch.cuda.memory_snapshot()
