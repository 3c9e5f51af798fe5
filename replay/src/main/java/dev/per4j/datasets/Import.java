package dev.per4j.datasets;

import dev.per4j.datasets.Datasets.Counts;
import dev.per4j.datasets.Table.Stored;
import dev.per4j.replay.EpisodeWriter;
import dev.per4j.replay.Field;
import dev.per4j.replay.Outcome;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.Rows;
import dev.per4j.replay.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a file's steps into episodes, and refuses whatever a buffer would. A step is settled only
 * once the one after it is known, so each chunk's last row starts the next chunk.
 */
final class Import {
  private record Observation(Column value, Column next) {}

  /** Names that seem to say where a step leads, and where an episode is cut off. */
  private static final Pattern LIKE_NEXT = Pattern.compile("^(?!.*action).*next");

  private static final Pattern LIKE_RESET =
      Pattern.compile(
          "trunc|timeout|timelimit|^(is)?(done|reset)s?$|^is(first|last)$"
              + "|^(ep|episodes?|traj|trajectory)(ids?|idx|index|num|number|starts?|ends?|lengths?)?$");

  private final Table table;
  private final Input input;
  private final @Nullable EpisodeWriter writer;
  private final double maxReward;
  private final boolean hindsight;
  private final Rows rows;
  private final boolean[] terminals;
  private final boolean[] timeouts;
  private final boolean[] exploratory;

  /** The observations whose next values the file has, and those whose it has not. */
  private final List<Observation> given = new ArrayList<>();

  private final List<Observation> derived = new ArrayList<>();

  /** Whether a sampled row shows earlier steps, which steps out of order would falsify. */
  private final boolean looksBack;

  private long steps;
  private long episodes;
  private boolean midEpisode;

  /**
   * Without a writer it only checks and counts, and without a buffer for any that fits the table.
   */
  Import(Table table, Input input, @Nullable ReplayBuffer buffer, @Nullable EpisodeWriter writer) {
    this.table = table;
    this.input = input;
    this.writer = writer;
    maxReward = (double) Float.MAX_VALUE / (buffer == null ? 1 : buffer.nStep());
    hindsight = buffer != null && buffer.hasHindsight();
    Schema schema = table.schema;
    rows = schema.newRows(table.rows);
    terminals = (boolean[]) table.terminals.values;
    timeouts = (boolean[]) table.timeouts.values;
    exploratory = (boolean[]) table.exploratory.values;
    for (Stored stored : table.stored) {
      if (stored.next() != null) {
        (input.has(stored.next()) ? given : derived)
            .add(new Observation(stored.value(), stored.next()));
      }
    }
    looksBack =
        schema.sequences().isPresent()
            || schema.fields().stream().anyMatch(field -> schema.stack(field) > 1);
  }

  Counts run() throws IOException {
    if (!derived.isEmpty()) {
      refuseUnused(LIKE_NEXT, derived.get(0).next());
      if (!input.has(table.timeouts)) {
        refuseUnused(LIKE_RESET, table.timeouts);
      }
    }
    int filled = read(0);
    while (filled == table.rows) {
      add(filled - 1, filled);
      for (Column column : table.columns) {
        column.copy(table.rows - 1, column, 0, 1);
      }
      filled = read(1);
    }
    add(filled, filled);
    return new Counts(steps, episodes);
  }

  /**
   * Joining each step to the next line would invent transitions that the file knows to be false.
   */
  private void refuseUnused(Pattern like, Column missing) throws IOException {
    Optional<String> name = input.names().unused(like);
    if (name.isPresent()) {
      throw new IOException(
          "it has no %s, so steps would be joined without regard to its %s; add %1$s, or remove that"
              .formatted(missing.name(), Names.quote(name.get())));
    }
  }

  private int read(int from) throws IOException {
    int filled = input.read(from);
    if (table.rewards != null) {
      float[] rewards = (float[]) table.rewards.values;
      for (int row = from; row < filled; row++) {
        if (Math.abs(rewards[row]) > maxReward) {
          throw new IOException(
              input.place(row) + ": a reward of " + rewards[row] + " would make returns infinite");
        }
      }
    }
    return filled;
  }

  /** Adds the first {@code count} of the chunk's rows. */
  private void add(int count, int filled) throws IOException {
    for (Observation observation : derived) {
      for (int row = 0; row < count; row++) {
        if (terminals[row] && hindsight) {
          throw new IOException(
              "%s: hindsight needs the goal that a last step achieved, but the file has no %s"
                  .formatted(input.place(row), observation.next().name()));
        }
        // Nothing follows the end of an episode, and no value is needed there.
        int source = terminals[row] || row + 1 == filled ? row : row + 1;
        observation.value().copy(source, observation.next(), row, 1);
      }
    }
    if (writer != null) {
      fillRows();
    }
    for (int row = 0; row < count; row++) {
      Outcome outcome = Outcome.of(terminals[row], timeouts[row] || row + 1 == filled);
      if (outcome == Outcome.CONTINUES && !leadsToNextRow(row)) {
        outcome = Outcome.TRUNCATED;
      }
      if (outcome != Outcome.TRUNCATED || derived.isEmpty()) {
        steps++;
        episodes += midEpisode ? 0 : 1;
        if (writer != null) {
          writer.add(
              (exploratory[row] ? rows.get(row).exploratory(true) : rows.get(row))
                  .outcome(outcome));
        }
      } else if (writer != null) {
        writer.endEpisode();
      }
      midEpisode = outcome == Outcome.CONTINUES;
    }
  }

  private boolean leadsToNextRow(int row) throws IOException {
    for (int i = 0; i < given.size(); i++) {
      Observation observation = given.get(i);
      if (!observation.next().matches(row, observation.value(), row + 1)) {
        if (looksBack) {
          throw new IOException(
              "%s: %s differs from the %s of the step before, which ended no episode; keep each episode's steps together and in order, and mark a reset in timeouts"
                  .formatted(
                      input.place(row + 1), observation.value().name(), observation.next().name()));
        }
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("unchecked") // A column's array is of its field's type.
  private void fillRows() {
    for (Stored stored : table.stored) {
      Field<Object> field = (Field<Object>) stored.value().field;
      rows.set(field, stored.value().values);
      if (stored.next() != null) {
        rows.setNext(field, stored.next().values);
      }
    }
    if (table.rewards != null) {
      rows.rewards((float[]) table.rewards.values);
    }
  }
}
