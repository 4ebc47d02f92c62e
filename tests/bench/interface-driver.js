// What interface-driver.c does, as a GJS user would write it.
imports.gi.versions.VisualIndex = '1';
const {GLib, Gio, VisualIndex} = imports.gi;

const action = ARGV[0];
const settings = Object.fromEntries(ARGV.slice(1).map(argument => argument.split(/=(.*)/s)));

function withSettings(options) {
    for (const [name, text] of Object.entries(settings))
        options.set_from_text(name, text);
    return options;
}

function workOnPhotos() {
    const options = withSettings(new VisualIndex.Options());
    const project = new VisualIndex.Project({options});
    if (action === 'status')
        return project.get_status();
    if (action === 'check' || action === 'compact')
        return project[action](null);

    const result = action === 'pairs' ? project.find_pairs(null)
        : VisualIndex.Searcher.open(settings.project, null).query([settings.inputs], options, null);
    result.save(settings.output, settings.format, null);
    return settings.report && result.save_report(settings.report, null);
}

function saveArray(bytes) {
    const stream = Gio.File.new_for_path(settings.output).replace(null, false, Gio.FileCreateFlags.NONE, null);
    stream.write_bytes(bytes, null);
    return stream.close(null);
}

function workOnVectors() {
    const {VectorFormat, VectorIndex, VectorTransform} = VisualIndex;
    const options = withSettings(new VisualIndex.VectorOptions());
    if (action === 'convert')
        return VectorIndex.load(settings.index, options, null).save(settings.output, VectorFormat.FAISS, null);

    const [vectors, dimension] = VisualIndex.read_vectors(settings.vectors);
    if (action === 'search')
        return saveArray(VectorIndex.load(settings.index, options, null).search(vectors, options, null, false, null)[1]);
    if (action === 'fit')
        return VectorTransform.fit(dimension, vectors, null, options, null).save(settings.output, null);
    if (action === 'transform')
        return saveArray(VectorTransform.load(settings.transform).apply(vectors, options, null));

    const index = VectorIndex.new(dimension, options);
    index.add(vectors, null);
    return index.save(settings.output, VectorFormat.NATIVE, null);
}

const start = GLib.get_monotonic_time();
(settings.project ? workOnPhotos : workOnVectors)();
print((GLib.get_monotonic_time() - start) / 1e6);
