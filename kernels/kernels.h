// All operations.
#pragma once

#include "attention.h"
#include "exchanges.h"
#include "experts.h"
#include "gemms.h"
#include "reductions.h"
