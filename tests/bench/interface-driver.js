// What interface-driver.c does, as a GJS user would write it.
imports.gi.versions.VisualIndex = '1';
const {Gio, VisualIndex} = imports.gi;

const action = ARGV[0];
const settings = Object.fromEntries(ARGV.slice(1).map(argument => argument.split(/=(.*)/s)));

function withSettings(options) {
    for (const [name, text] of Object.entries(settings))
        options.set_from_text(name, text);
    return options;
}

function saveArrays(...arrays) {
    const stream = Gio.File.new_for_path(settings.output).replace(null, false, Gio.FileCreateFlags.NONE, null);
    arrays.filter(bytes => bytes.get_size() > 0).forEach(bytes => stream.write_bytes(bytes, null));
    return stream.close(null);
}

function saveRows(result) {
    const ends = new Uint32Array(result.get_pairs().toArray().slice().buffer);
    const arrays = [];
    for (let i = 0; i < ends.length; i += 2) {
        if (ends[i] !== ends[i - 2])
            arrays.push(result.read_keypoints(ends[i], null));
        arrays.push(result.match(ends[i], ends[i + 1], null));
    }
    return saveArrays(...arrays);
}

function workOnPhotos() {
    const {Stage} = VisualIndex;
    const stages = {'parts-folder': Stage.SPLIT, hloc: Stage.HLOC, 'match-database': Stage.DATABASE, scene: Stage.MODEL};
    const goal = Object.keys(stages).find(option => option in settings);
    const options = withSettings(new VisualIndex.Options());
    const project = new VisualIndex.Project({options});
    if (goal)
        return project.run(stages[goal], null);
    if (action === 'status')
        return project.get_status();
    if (['check', 'compact', 'select'].includes(action))
        return project[action](null);

    const result = action === 'pairs' ? project.find_pairs(null)
        : VisualIndex.Searcher.open(settings.project, null).query([settings.inputs], options, null);
    if (!settings.format)
        return saveRows(result);
    result.save(settings.output, settings.format, null);
    return settings.report && result.save_report(settings.report, null);
}

function workOnVectors() {
    const {VectorFormat, VectorIndex, VectorTransform} = VisualIndex;
    const options = withSettings(new VisualIndex.VectorOptions());
    if (action === 'convert')
        return VectorIndex.load(settings.index, options, null).save(settings.output, VectorFormat.FAISS, null);

    const [vectors, dimension] = VisualIndex.read_vectors(settings.vectors);
    if (action === 'search')
        return saveArrays(VectorIndex.load(settings.index, options, null).search(vectors, options, null, false, null)[1]);
    if (action === 'fit')
        return VectorTransform.fit(dimension, vectors, null, options, null).save(settings.output, null);
    if (action === 'transform')
        return saveArrays(VectorTransform.load(settings.transform).apply(vectors, options, null));

    const index = VectorIndex.new(dimension, options);
    index.add(vectors, null);
    return index.save(settings.output, VectorFormat.NATIVE, null);
}

(settings.project ? workOnPhotos : workOnVectors)();
