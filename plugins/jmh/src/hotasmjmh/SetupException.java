package hotasmjmh;

/** The carried hotasm cannot be used. The message gives the cause and the fix. */
final class SetupException extends Exception {
    private static final long serialVersionUID = 1;

    SetupException(String message) {
        super(message);
    }
}
