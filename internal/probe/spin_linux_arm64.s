#include "textflag.h"

// func spinDelay(times int)
TEXT ·spinDelay(SB), NOSPLIT, $0-8
	MOVD times+0(FP), R0
again:
	ISB  $15
	SUBS $1, R0
	BGT  again
	RET
