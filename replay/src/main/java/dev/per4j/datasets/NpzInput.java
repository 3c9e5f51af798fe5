package dev.per4j.datasets;

import static java.util.stream.Collectors.toSet;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Reads the arrays of a {@code .npz} file side by side. Those that no column needs stay shut. */
final class NpzInput implements Input {
  private final ZipFile zip;
  private final Table table;
  private final Map<Column, NpyInput> arrays = new LinkedHashMap<>();
  private Names names = Names.NONE;
  private long steps;
  private long stepsRead;

  /** The index in the file of the chunk's row 0. */
  private long firstStep;

  private NpzInput(ZipFile zip, Table table) {
    this.zip = zip;
    this.table = table;
  }

  static NpzInput open(Path file, Table table) throws IOException {
    NpzInput input;
    try {
      input = new NpzInput(openZip(file), table);
    } catch (ZipException | EOFException e) {
      throw noArchive(e);
    }
    try {
      input.openArrays();
      return input;
    } catch (IOException | RuntimeException e) {
      input.close();
      throw e;
    }
  }

  /** {@link ZipFile} opens only real files, so one from inside a jar is copied out. */
  private static ZipFile openZip(Path file) throws IOException {
    if (file.getFileSystem().equals(FileSystems.getDefault())) {
      return new ZipFile(file.toFile());
    }
    Path copy = Files.createTempFile("per4j", ".npz");
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        Files.copy(file, out);
      }
      return new ZipFile(copy.toFile(), ZipFile.OPEN_READ | ZipFile.OPEN_DELETE);
    } catch (IOException e) {
      Files.deleteIfExists(copy);
      throw e;
    }
  }

  private static IOException noArchive(Exception cause) {
    return new IOException("it is damaged, or is not what numpy.savez writes", cause);
  }

  private void openArrays() throws IOException {
    List<? extends ZipEntry> entries;
    try {
      entries = zip.stream().toList();
    } catch (IllegalArgumentException malformedText) {
      throw noArchive(malformedText);
    }
    names =
        new Names(
            entries.stream().map(entry -> entry.getName().replaceFirst("\\.npy$", "")).toList(),
            table.columns.stream().map(Column::name).collect(toSet()));
    for (Column column : table.columns) {
      int position = names.find(column, "");
      if (position != Names.ABSENT) {
        arrays.put(column, new NpyInput(zip, entries.get(position), column, table.rows));
      } else if (column.required) {
        throw names.missing(column.name());
      }
    }
    var first = arrays.entrySet().iterator().next();
    steps = first.getValue().steps;
    for (var array : arrays.entrySet()) {
      if (array.getValue().steps != steps) {
        throw new IOException(
            "each array needs one entry a step, but %s has %s and %s has %s"
                .formatted(
                    first.getKey().name(), steps, array.getKey().name(), array.getValue().steps));
      }
    }
  }

  @Override
  public Names names() {
    return names;
  }

  @Override
  public boolean has(Column column) {
    return arrays.containsKey(column);
  }

  @Override
  public int read(int from) throws IOException {
    int count = (int) Math.min(table.rows - from, steps - stepsRead);
    for (NpyInput array : arrays.values()) {
      array.read(from, count);
    }
    firstStep = stepsRead - from;
    stepsRead += count;
    return from + count;
  }

  @Override
  public String place(int row) {
    return "index " + (firstStep + row);
  }

  @Override
  public void close() throws IOException {
    try (zip) {
      for (NpyInput array : arrays.values()) {
        array.close();
      }
    }
  }
}
