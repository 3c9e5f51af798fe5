package dev.per4j.examples.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.per4j.agent.training.RunFolder;
import dev.per4j.agent.training.Setting;
import dev.per4j.agent.training.Settings;
import dev.per4j.examples.compare.Report;
import dev.per4j.examples.compare.Report.Trial;
import dev.per4j.examples.output.ExitHook;
import dev.per4j.examples.output.OutputFolder;
import dev.per4j.examples.run.RunGroups;
import dev.per4j.examples.train.Contest.Entry;
import dev.per4j.examples.train.TrainingRun.Rehearsal;
import dev.per4j.gym.origin.Origin;
import dev.per4j.io.AtomicFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code per4j compare}. */
@Command(
    name = "compare",
    description = "Trains variants on several seeds, and says whether they differ.",
    abbreviateSynopsis = true,
    modelTransformer = SettingFlags.WithoutSeed.class)
public final class CompareCommand implements Callable<Integer> {
  private static final double HEAP_FOR_BUFFERS = 0.8;

  @Spec private CommandSpec spec;

  @Option(
      names = "--vary",
      paramLabel = "SETTING=A,B",
      description =
          "A setting and its values, of which the first is the baseline. Repeat it for every"
              + " combination. Default: replay=uniform,proportional.")
  private List<String> varied = new ArrayList<>();

  @Option(names = "--replay", paramLabel = "A,B", description = "Short for --vary replay=A,B.")
  private List<String> kinds = new ArrayList<>();

  @Option(
      names = "--seeds",
      paramLabel = "LIST",
      description = "Seeds and ranges of them, such as 1,4,7-9. Default: 1-5.")
  private String seeds = "1-5";

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description = "The most runs at a time. Default: the cores, as far as the heap allows.")
  private int jobs = Runtime.getRuntime().availableProcessors();

  @Mixin private RunOptions options;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (jobs < 1) {
      throw new IllegalArgumentException("--jobs must be at least 1, but was " + jobs);
    }
    List<Long> seedList = SeedList.parse(seeds);
    List<Variant> variants = variants();
    Map<Variant, RunFolder> begun =
        options.resume ? begun(options.folderToResume(), variants, seedList) : Map.of();
    // Every variant is tried out first, so that a wrong one costs no training and leaves no folder.
    Map<Variant, Rehearsal> rehearsals = new LinkedHashMap<>();
    for (Variant variant : variants) {
      rehearsals.put(variant, rehearse(plan(variant, begun), rehearsals.isEmpty()));
    }
    Origin task = rehearsals.values().iterator().next().plan().origin();
    rehearsals.values().forEach(tried -> TaskOptions.checkSame(task, tried.plan().origin()));
    Path parent =
        options.resume
            ? options.folderToResume()
            : OutputFolder.create(options.out, "compare-" + task.id());
    long heap = rehearsals.values().stream().mapToLong(Rehearsal::heapBytes).max().orElseThrow();
    double fitting = HEAP_FOR_BUFFERS * Runtime.getRuntime().maxMemory() / heap;
    int atOnce = Math.min(variants.size() * seedList.size(), (int) Math.min(jobs, fitting));

    List<Entry> entries = new ArrayList<>();
    for (long seed : seedList) {
      for (Variant variant : variants) {
        Rehearsal rehearsal = Objects.requireNonNull(rehearsals.get(variant));
        entries.add(entry(parent, variant, seed, rehearsal, atOnce > 1));
      }
    }
    PrintWriter err = spec.commandLine().getErr();
    String stopped = "Stopped. To go on, add: --resume --out " + parent;
    Optional<Map<String, List<Trial>>> trials;
    // The JVM ends as soon as the runs have saved, so this thread may not get to speak.
    try (var hook = new ExitHook(() -> err.println(stopped), err)) {
      trials = new Contest(entries, spec.commandLine().getOut()).run(Math.max(1, atOnce));
    }
    if (trials.isEmpty()) {
      return ExitCode.SOFTWARE;
    }
    present(new Report(trials.get()), parent, entries.stream().map(Entry::folder).toList());
    return ExitCode.OK;
  }

  private List<Variant> variants() {
    List<String> lists = new ArrayList<>(varied);
    if (!kinds.isEmpty()) {
      lists.add(0, "replay=" + String.join(",", kinds));
    }
    List<Variant> variants =
        Variant.combine(lists.isEmpty() ? List.of("replay=uniform,proportional") : lists);
    for (String name : SettingFlags.given(spec).keySet()) {
      if (variants.get(0).settings().containsKey(name)) {
        throw new IllegalArgumentException(
            name + " is varied, so drop " + Setting.named(name).flag());
      }
    }
    return variants;
  }

  /** Returns a run of each variant that was begun, of which there is at least one. */
  private static Map<Variant, RunFolder> begun(
      Path parent, List<Variant> variants, List<Long> seedList) {
    Map<Variant, RunFolder> begun = new LinkedHashMap<>();
    for (Variant variant : variants) {
      seedList.stream()
          .map(seed -> variant.folder(parent, seed))
          .filter(RunFolder::holdsRun)
          .findFirst()
          .ifPresent(folder -> begun.put(variant, folder));
    }
    if (begun.isEmpty()) {
      throw new IllegalArgumentException(
          new RunFolder(parent).holdsRun()
              ? parent + " holds a single run; go on with it by train --resume"
              : parent
                  + " holds no comparison of these variants and seeds; give the options that it"
                  + " was begun with, or start one without --resume");
    }
    return begun;
  }

  /**
   * A variant that was begun keeps what was chosen for it, so that all of its runs are alike. Any
   * other differs from the first of those only in its own values, and in what follows from them.
   */
  private Plan plan(Variant variant, Map<Variant, RunFolder> begun) throws IOException {
    if (begun.isEmpty()) {
      return options.newPlan(flags(variant));
    }
    Variant like = begun.containsKey(variant) ? variant : begun.keySet().iterator().next();
    Plan saved = options.resumedPlan(Objects.requireNonNull(begun.get(like)), flags(like));
    if (like.equals(variant)) {
      return saved;
    }
    Map<String, @Nullable Object> own = settingsIfNew(variant, saved);
    own.entrySet().removeAll(settingsIfNew(like, saved).entrySet());
    own.putAll(variant.settings());
    return saved.with(saved.settings().toBuilder().setAll(own).build());
  }

  private Map<String, @Nullable Object> settingsIfNew(Variant variant, Plan task)
      throws IOException {
    Plan plan = task.with(options.newPlan(flags(variant)).settings());
    return withoutFolder(plan).rehearse(false).plan().settings().toMap();
  }

  private Map<String, Object> flags(Variant variant) {
    Map<String, Object> flags = new LinkedHashMap<>(SettingFlags.given(spec));
    flags.putAll(variant.settings());
    return flags;
  }

  private TrainingRun withoutFolder(Plan plan) {
    return new TrainingRun(plan, new RunFolder(Path.of("")), options, spec);
  }

  private Rehearsal rehearse(Plan plan, boolean checkTask) throws IOException {
    Rehearsal tried = withoutFolder(plan).rehearse(checkTask);
    if (tried.scoreToSolve().isEmpty()) {
      return tried;
    }
    // If evaluations waited for their share, a variant would pay for being nearly good early.
    Settings.Builder timed = tried.plan().settings().toBuilder();
    timed.evaluationShare(1).evaluationEpisodes(10).setAll(plan.settings().given());
    return new Rehearsal(plan.with(timed.build()), tried.scoreToSolve(), tried.heapBytes());
  }

  private Entry entry(Path parent, Variant variant, long seed, Rehearsal tried, boolean sharesCores)
      throws IOException {
    Settings.Builder settings = tried.plan().settings().toBuilder().seed(seed);
    if (sharesCores && tried.plan().settings().threads() == 0) {
      settings.threads(1);
    }
    RunFolder folder = variant.folder(parent, seed);
    Plan plan = tried.plan().with(settings.build());
    if (folder.holdsRun()) {
      Plan saved = options.resumedPlan(folder, Map.of());
      TaskOptions.checkSame(saved.origin(), plan.origin());
      plan = saved.with(saved.settings().resumedWith(plan.settings()));
    }
    var run = new TrainingRun(plan, folder, options, spec);
    return new Entry(variant.toString(), plan.settings(), folder, run, tried.scoreToSolve());
  }

  /** A comparison that was finished before keeps its files as they are. */
  private void present(Report report, Path parent, List<RunFolder> runs) throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    out.println();
    report.text().lines().forEach(out::println);
    Path table = parent.resolve("comparison.csv");
    String csv = report.csv();
    if (!Files.exists(table) || !Files.readString(table).equals(csv)) {
      AtomicFile.write(table, stream -> stream.write(csv.getBytes(UTF_8)));
      out.println("Wrote " + table);
    }
    Path picture = RunGroups.pictureIn(parent);
    long drawn = picture.toFile().lastModified(); // 0 if there is none.
    if (runs.stream().anyMatch(run -> run.summaryFile().toFile().lastModified() >= drawn)
        && RunGroups.plot(runs, picture, spec.commandLine().getErr())) {
      out.println("Wrote " + picture);
    }
  }
}
