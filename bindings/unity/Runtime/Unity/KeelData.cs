#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Keel.Unity
{
    /// <summary>
    /// A game's data and map, baked from a <c>.keeldata</c> file. It is an ordinary asset, so it loads from bytes on
    /// every platform: give it to a script in the inspector, or put it in a Resources folder.
    /// </summary>
    public sealed class KeelData : ScriptableObject
    {
        [SerializeField, HideInInspector]
        private byte[] baked = Array.Empty<byte>();

        [SerializeField, HideInInspector]
        private MapFile[] mapFiles = Array.Empty<MapFile>();

        [SerializeField]
        private string errors = "";

        [SerializeField, HideInInspector]
        private string mapEncoding = "";

        /// <summary>Why it could not be baked; empty if it was.</summary>
        public string Errors => errors;

        internal string MapEncoding
        {
            set => mapEncoding = value;
        }

        internal byte[] Baked => Sound().baked;

        /// <summary>Opens the knowledge, without parsing.</summary>
        public Knowledge OpenKnowledge(Schema? schema = null)
        {
            var knowledge = Knowledge.Open(Baked, schema);
            if (Application.isEditor)
            {
                knowledge.Lineage = new Lineage(this, Array.Empty<string>(), bytes => Knowledge.Open(bytes, schema));
            }
            return knowledge;
        }

        /// <summary>A pipeline that starts with this data, for a player's mods to follow.</summary>
        public Pipeline CreatePipeline(Schema? schema = null) =>
            new Pipeline(schema) { Asset = Application.isEditor ? this : null }.AddBaked(Baked);

        /// <summary>Makes the map.</summary>
        public ProvinceMap LoadMap(MapOptions? options = null) => Sound().mapFiles.Length > 0
            ? ProvinceMap.Load(
                Array.ConvertAll(mapFiles, file => new DataFile(file.name, file.bytes)),
                (options ?? new MapOptions()).OrEncoding(mapEncoding))
            : throw new InvalidOperationException($"{name}.keeldata names no map.");

        internal void Fill(byte[] knowledge, IEnumerable<DataFile> map, string faults)
        {
            (baked, errors) = (knowledge, faults);
            mapFiles = map.Select(file => new MapFile { name = file.Name, bytes = file.Bytes.ToArray() }).ToArray();
        }

        private KeelData Sound() => errors.Length == 0 ? this : throw new KeelException(KeelStatus.BadData, errors);

        [Serializable]
        private struct MapFile
        {
            public string name;
            public byte[] bytes;
        }
    }
}
