// All collectives and fused GEMMs.
#pragma once

#include "exchanges.h"
#include "gemms.h"
#include "reductions.h"
