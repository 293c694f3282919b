/** Reads a value through more layers than the JIT inlines, or directly. */
// held out
// says: MaxInlineLevel
public class Layers {
    static final int[] CELLS = new int[2048];

    // clang-format off
    static int layer0(int i) { return layer1(i); } // finding: not-inlined
    static int layer1(int i) { return layer2(i); } // finding: not-inlined
    static int layer2(int i) { return layer3(i); } // finding: not-inlined
    static int layer3(int i) { return layer4(i); } // finding: not-inlined
    static int layer4(int i) { return layer5(i); } // finding: not-inlined
    static int layer5(int i) { return layer6(i); } // finding: not-inlined
    static int layer6(int i) { return layer7(i); } // finding: not-inlined
    static int layer7(int i) { return layer8(i); } // finding: not-inlined
    static int layer8(int i) { return layer9(i); } // finding: not-inlined
    static int layer9(int i) { return layer10(i); } // finding: not-inlined
    static int layer10(int i) { return layer11(i); } // finding: not-inlined
    static int layer11(int i) { return layer12(i); } // finding: not-inlined
    static int layer12(int i) { return layer13(i); } // finding: not-inlined
    static int layer13(int i) { return layer14(i); } // finding: not-inlined
    static int layer14(int i) { return layer15(i); } // finding: not-inlined
    static int layer15(int i) { return layer16(i); } // finding: not-inlined
    static int layer16(int i) { return layer17(i); } // finding: not-inlined
    static int layer17(int i) { return layer18(i); } // finding: not-inlined
    static int layer18(int i) { return layer19(i); } // finding: not-inlined
    static int layer19(int i) { return layer20(i); } // finding: not-inlined
    static int layer20(int i) { return layer21(i); } // finding: not-inlined
    static int layer21(int i) { return layer22(i); } // finding: not-inlined
    static int layer22(int i) { return CELLS[i]; }
    // clang-format on

    static long slow() {
        long sum = 0;
        for (int i = 0; i < CELLS.length; i++) sum += layer0(i);
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (int i = 0; i < CELLS.length; i++) sum += layer22(i);
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Layers::slow, Layers::mended);
    }
}
