/** Mixes samples into a buffer at a position that is a field, or at its start. */
public class Mixer { // held out
    final float[] samples = new float[2048], buffer = new float[4096];
    int position = 5;

    long slow() {
        float[] samples = this.samples, buffer = this.buffer;
        int position = this.position;
        for (int i = 0; i < samples.length; i++) buffer[position + i] += 0.5f * samples[i]; // finding: not-vectorised
        return 0;
    }

    long mended() {
        float[] samples = this.samples, buffer = this.buffer;
        for (int i = 0; i < samples.length; i++) buffer[i] += 0.5f * samples[i];
        return 0;
    }

    public static void main(String[] arguments) {
        Mixer mixer = new Mixer();
        Trial.run(arguments, mixer::slow, mixer::mended);
    }
}
