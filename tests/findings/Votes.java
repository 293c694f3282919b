import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** Tallies ballots whose choices come in no order, or grouped. */
public class Votes { // held out
    static final class Ballot {
        final boolean agrees;
        final int weight;

        Ballot(boolean agrees, int weight) {
            this.agrees = agrees;
            this.weight = weight;
        }
    }

    long yes, no;

    long tally(List<Ballot> ballots) {
        for (Ballot ballot : ballots) {
            if (ballot.agrees) // finding: unpredictable-branch
                yes += ballot.weight;
            else
                no -= ballot.weight;
        }
        return yes + no;
    }

    public static void main(String[] arguments) {
        Random random = new Random(1);
        List<Boolean> choices = new ArrayList<>();
        for (int i = 0; i < 100_000; i++) choices.add(random.nextInt(10) < 4);
        if (Trial.isMended(arguments)) choices.sort(Comparator.naturalOrder());
        List<Ballot> ballots = new ArrayList<>();
        for (boolean choice : choices) ballots.add(new Ballot(choice, 2));
        Votes votes = new Votes();
        Trial.run(arguments, () -> votes.tally(ballots), () -> votes.tally(ballots));
    }
}
