// What the files in src/view/html write. A `Text` is an index into `strings`, where 0 is "". Tables are kept as columns.

type Text = number;

export interface EventInfo {
    name: string;
    isTime: boolean;
    /** A hardware event's PMU, skid and running time, after a comma or a semicolon; or "". */
    counter: string;
    /** Its skid has no bound, so its samples are blamed on no earlier instruction. */
    hidesCause: boolean;
    lost: number;
}
export interface Diagnostic {
    code: string;
    message: string;
}
export interface Kind {
    name: string;
    title: string;
    explanation: string;
}
export interface Span {
    /** The selected spans are the stretches of each recording that the page has samples of, in order. */
    kind: 'gc' | 'compile' | 'window' | 'deopt' | 'selected';
    recording: number;
    name: string | null;
    start: number;
    end: number;
}
export interface ThreadInfo {
    name: string | null;
    systemName: string | null;
    pid: number;
    tid: number;
}

/** Some lines of a source file. */
export interface SourceText {
    path: string;
    isNewer: boolean;
    numbers: number[];
    lines: string[];
}

/** Loops are numbered from 1. `start` is where the usual path through one begins. */
export interface LoopInfo {
    parent: number;
    start: number;
    summary: string;
}

/** The instructions that the page has of one piece of code. */
export interface Rows {
    gap: number[]; // Bytes since the end of the one before.
    length: number[];
    bytes: string; // Of all rows, in hex. Empty in an imported listing.
    att: string[];
    intel: string[]; // Empty where it is the same.
    target: number[]; // The offset that it jumps to, plus 1; or 0.
    frame: number[];
    loop: number[];
    taken: number[]; // How often look-ahead saw it jump, plus 1; or 0 if that is not known.
    noteRow: number[];
    noteKind: number[];
    noteText: Text[];
}

export interface CodeInfo {
    name: Text;
    signature: Text;
    source: Text;
    kind: 'jit' | 'runtime' | 'native' | 'kernel' | 'unknown';
    address: string;
    size: number;
    tier?: number;
    compileId?: number;
    osr?: number;
    missing?: Text;
    isWhole?: boolean;
    loops?: LoopInfo[];
    rows: Rows;
}

/** `code` is an index into `codes`, and `offset` is that of the instruction to look at first. */
export interface Finding {
    share: number;
    headline: string;
    source: string | null;
    evidence: string[];
    advice: string;
    code: number | null;
    offset: number;
    /** This is the user's own line, or 0. */
    frame: number;
    marks: {code: number[]; offset: number[]};
    /** The rest is for pictures. `bytes` has "w", "r" or "." for each byte of a cache line. */
    users: {thread: string; data: string | null; bytes: string}[];
    targets: {name: string; share: number}[];
    taken: number | null;
    mispredicted: number | null;
    chainCycles: number | null;
    otherCycles: number | null;
}

export interface Regions {
    code: number[];
    start: number[];
    end: number[];
    isLoop: number[];
}

interface PageData {
    version: string;
    diagnostics: Diagnostic[];
    noteKinds: Kind[];
    timeKinds: Kind[];
    /** Entry 0 is none. */
    timeParts: Kind[];
}

export interface ReportData extends PageData {
    page: 'report';
    command: string | null;
    facts: string[];
    selection: string;
    /** The options that the page was made with. The times are nanoseconds, or 0. */
    ownFilters: {window: string | null; thread: string | null; from: number; to: number};
    syntax: 'att' | 'intel';
    hasStacks: boolean;
    /** The one event is blocked time, and its samples are microseconds. */
    isOfWaits: boolean;
    /** The same selection with --waits, if it has their stacks. Its spans and slices are left empty. */
    ofWaits?: ReportData;
    /** The longest waits of the whole page, in nanoseconds. */
    waits: {time: number; line: string; place: string; frame: number}[];
    duration: number;
    operations: number;
    /** Look-ahead's estimate of the instructions in one operation, or "". */
    instructionsPerOperation: string;
    findings: Finding[];
    findingsRemark: string;
    events: EventInfo[];
    strings: string[];
    texts: SourceText[];
    codes: CodeInfo[];
    /** Entry 0 of these two is none. `text` is an index into `texts`, plus 1. */
    methods: {name: Text[]; signature: Text[]; file: Text[]; text: number[]};
    frames: {method: number[]; line: number[]; bci: number[]; bytecode: Text[]; caller: number[]};
    regions: Regions;
    /** A filter has all code examined. These regions and `filteredTimeKind` hold then. */
    filteredRegions: Regions;
    /** Sampled addresses. `frame` and `timeKind` are those of the instruction that is blamed. */
    places: {
        code: number[];
        offset: number[];
        blamed: number[];
        isUncertain: number[];
        frame: number[];
        timeKind: number[];
        filteredTimeKind: number[];
        timePart: number[];
    };
    calls: {code: number[]; offset: number[]; frame: number[]};
    /** A call, and how many sites back its own caller is. Entry 0 is none. */
    sites: {call: number[]; back: number[]};
    paths: {place: number[]; site: number[]; event: number[]; isBroken: number[]};
    /** Times are nanoseconds from the start of the recording. Steps count from `start`. */
    timeline: {
        start: number;
        stepLength: number;
        stepCount: number;
        hasBlurredSlices: boolean;
        threads: ThreadInfo[];
        spans: Span[];
    };
    cells: {step: number[]; thread: number[]; path: number[]; samples: number[]; weight: number[]};
    /** Stretches of threads' lives, in microseconds. A thread was blocked for the rest of each. */
    slices: {thread: number[]; start: number[]; length: number[]; running: number[]; runnable: number[]};
}

/** `change` is `after / before - 1`, or null for what is new. `high` is null where there is no bound. */
export interface Comparison {
    name: string | null;
    signature: string | null;
    before: number;
    after: number;
    change: number | null;
    low: number | null;
    high: number | null;
    isSignificant: boolean;
}

export interface DiffInstruction {
    mnemonic: string | null;
    operands: string | null;
    place: string;
    share: number;
    notes: {kind: string; text: string}[];
}

/** `sides`, and each row, are before and after. */
export interface DiffRegion {
    isSame: boolean;
    uncompared: string;
    sides: ({name: string; signature: string | null; source: string; share: number; shape: string} | null)[];
    changes: string[];
    rows: (DiffInstruction | null)[][];
}

export interface DiffData extends PageData {
    page: 'diff';
    event: string;
    window: string | null;
    isTime: boolean;
    unit: 'operation' | 'run';
    confidence: number;
    sides: {name: string; runs: number; samples: number}[];
    hasVerdict: boolean;
    total: Comparison;
    wall: Comparison;
    wallRemark: string;
    workRemark: string;
    /** A sentence on each finding that went, came or stayed. */
    findings: {change: 'went' | 'came' | 'stayed'; text: string; advice: string | null}[];
    methods: Comparison[];
    time: Comparison[];
    regions: DiffRegion[];
}
