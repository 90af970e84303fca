// The cells for which Yosys has no behaviour, with their numbered pins gathered into buses.
// Only the modes that memfoam uses are modelled. Any other pin or parameter fails to compile.

module model_MULT18X18D #(
    parameter REG_INPUTA_CLK = "NONE", REG_INPUTB_CLK = "NONE", REG_OUTPUT_CLK = "NONE"
) (
    input CLK, CE, RST, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
    input [17:0] A, B,
    output [35:0] P
);
    reg [17:0] held_a = 0, held_b = 0;
    reg [35:0] held_p = 0;
    // A high SOURCE would choose the shift input, which nothing drives.
    wire [17:0] chosen_a = SOURCEA ? 0 : A, chosen_b = SOURCEB ? 0 : B;
    wire [17:0] a = REG_INPUTA_CLK == "CLK0" ? held_a : chosen_a;
    wire [17:0] b = REG_INPUTB_CLK == "CLK0" ? held_b : chosen_b;
    wire [35:0] p = {{18{SIGNEDA & a[17]}}, a} * {{18{SIGNEDB & b[17]}}, b};
    assign P = REG_OUTPUT_CLK == "CLK0" ? held_p : p;
    always @(posedge CLK)
        if (RST) {held_a, held_b, held_p} <= 0;
        else if (CE) {held_a, held_b, held_p} <= {chosen_a, chosen_b, p};
endmodule

// Port A writes and port B reads 1,024 rows of 18 bits. INITVAL gives each row 20 bits.
module model_DP16KD #(
    parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_B = "NOREG",
    parameter [20479:0] INITVAL = 0
) (
    input CLKA, CEA, OCEA, RSTA, WEA, CLKB, CEB, OCEB, RSTB, WEB,
    input [2:0] CSA, CSB,
    input [13:0] ADA, ADB,
    input [17:0] DIA,
    output [17:0] DOB
);
    reg [17:0] rows[0:1023];
    reg [17:0] latched = 0, registered = 0;
    reg [20479:0] initial_rows = INITVAL;
    initial for (integer row = 0; row < 1024; row = row + 1) rows[row] = initial_rows[20*row+:18];

    // Addresses count bits, and narrow words skip the ninth of each byte.
    function [4:0] offset(input [3:0] low, input integer width);
        offset = width == 18 ? 0 : width == 9 ? 9 * low[3] : (low & ~(width - 1)) + low[3];
    endfunction

    wire [4:0] at_a = offset(ADA[3:0], DATA_WIDTH_A), at_b = offset(ADB[3:0], DATA_WIDTH_B);
    wire [17:0] bytes = {{9{ADA[1]}}, {9{ADA[0]}}};
    wire [17:0] written = DATA_WIDTH_A == 18 ? bytes : ((1 << DATA_WIDTH_A) - 1) << at_a;
    wire [17:0] read = ((1 << DATA_WIDTH_B) - 1) << at_b;
    wire writes = CEA && CSA == 0 && WEA && !RSTA;
    // A bit that is read while it is written is undefined, so here it reads wrong.
    wire [17:0] spoilt = writes && ADA[13:4] == ADB[13:4] ? written : 0;

    always @(posedge CLKA) if (writes) rows[ADA[13:4]] <= rows[ADA[13:4]] & ~written | DIA << at_a & written;
    always @(posedge CLKB)
        if (RSTB) {latched, registered} <= 0;
        else begin
            if (CEB && CSB == 0 && !WEB) latched <= ((rows[ADB[13:4]] ^ spoilt) & read) >> at_b;
            if (OCEB) registered <= latched;
        end
    assign DOB = REGMODE_B == "OUTREG" ? registered : latched;
endmodule

// Stands in for either family's PLL: it passes its clock on, and locks a little later.
module model_pll (input reference, output clock, output locked);
    reg [3:0] age = 0;
    always @(posedge reference) age <= {age[2:0], 1'b1};
    assign clock = reference;
    assign locked = age[3];
endmodule
