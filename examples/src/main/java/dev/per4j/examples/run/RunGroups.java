package dev.per4j.examples.run;

import static java.util.stream.Collectors.joining;

import dev.per4j.agent.training.RunFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Lays runs over each other. Runs that differ only in their seed form one group. */
public final class RunGroups {
  private static final List<String> MOST_TELLING = List.of("env", "preset", "replay");

  private RunGroups() {}

  /** Returns the picture of the comparison in a folder. */
  public static Path pictureIn(Path comparison) {
    return comparison.resolve("comparison.png");
  }

  /** Draws the runs into a PNG file, or says on {@code warnings} why not and returns false. */
  public static boolean plot(List<RunFolder> runs, Path file, PrintWriter warnings)
      throws IOException {
    return RunPlot.save(file, byLabel(runs), warnings);
  }

  /** Labels each group with the settings that set it apart. */
  static Map<String, List<RunFolder>> byLabel(List<RunFolder> runs) throws IOException {
    Map<Map<String, Object>, List<RunFolder>> groups = new LinkedHashMap<>();
    for (RunFolder run : runs) {
      groups.computeIfAbsent(describe(run), key -> new ArrayList<>()).add(run);
    }
    List<String> keys = keysThatSeparate(groups.keySet());
    Map<String, List<RunFolder>> labelled = new LinkedHashMap<>();
    groups.forEach(
        (description, members) -> {
          String label = label(description, keys);
          String name = label.isEmpty() ? description.getOrDefault("env", "run").toString() : label;
          labelled.computeIfAbsent(name, key -> new ArrayList<>()).addAll(members);
        });
    return labelled;
  }

  private static Map<String, Object> describe(RunFolder run) throws IOException {
    Map<String, Object> description = new LinkedHashMap<>(run.notes());
    run.origin().map(RunFolder::notesOf).ifPresent(description::putAll); // Format 1 has fewer.
    run.settings().ifPresent(settings -> description.putAll(settings.toMap()));
    description.keySet().removeAll(Set.of("seed", "gym", "threads", "storage"));
    description.values().removeIf(Objects::isNull);
    return description.isEmpty() ? Map.of("run", run.path().toString()) : description;
  }

  /** Takes each key that tells apart groups which the keys before it do not. */
  private static List<String> keysThatSeparate(Set<Map<String, Object>> all) {
    Set<String> candidates = new LinkedHashSet<>(MOST_TELLING);
    all.forEach(description -> candidates.addAll(description.keySet()));
    List<String> keys = new ArrayList<>();
    long most = 0;
    for (String key : candidates) {
      if (labels(all, List.of(key)).distinct().count() > 1) {
        keys.add(key);
        long named = labels(all, keys).filter(label -> !label.isEmpty()).distinct().count();
        if (named == most) {
          keys.remove(key);
        }
        most = named;
      }
    }
    return keys;
  }

  private static Stream<String> labels(Set<Map<String, Object>> all, List<String> keys) {
    return all.stream().map(description -> label(description, keys));
  }

  private static String label(Map<String, Object> description, List<String> keys) {
    return keys.stream()
        .filter(description::containsKey)
        .map(key -> key + " " + description.get(key))
        .collect(joining(", "));
  }
}
