#include "textflag.h"

// func spinDelay(times int)
TEXT ·spinDelay(SB), NOSPLIT, $0-8
	MOVQ times+0(FP), AX
again:
	PAUSE
	DECQ AX
	JG   again
	RET
