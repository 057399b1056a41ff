// Older programs name it so.
#pragma once

#include <rccl/rccl.h>
