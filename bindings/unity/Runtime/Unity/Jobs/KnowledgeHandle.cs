#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel.Unity
{
    /// <summary>
    /// Reads knowledge from a Burst job, by <see cref="Being.Id"/> and <see cref="Field.Id"/>. It does not keep the
    /// knowledge alive: once that is disposed, every call gives <see cref="KeelStatus.StaleHandle"/>.
    /// </summary>
    public readonly unsafe struct KnowledgeHandle
    {
        private readonly ulong handle;

        /// <summary>Makes one, outside the job.</summary>
        public KnowledgeHandle(Knowledge knowledge) => handle = Calls.NotNull(knowledge, nameof(knowledge)).Handle;

        /// <summary>A field that is exactly a whole number.</summary>
        public KeelStatus GetInt(uint being, uint field, out long value)
        {
            long read = 0;
            var status = (KeelStatus)keel_knowledge_get_int(handle, being, field, &read);
            value = read;
            return status;
        }

        /// <summary>A field that is any number, as the nearest double.</summary>
        public KeelStatus GetFloat(uint being, uint field, out double value)
        {
            double read = 0;
            var status = (KeelStatus)keel_knowledge_get_float(handle, being, field, &read);
            value = read;
            return status;
        }

        /// <summary>A field that is any number in fixed point's range.</summary>
        public KeelStatus GetFixed(uint being, uint field, out Fixed value)
        {
            long bits = 0;
            var status = (KeelStatus)keel_knowledge_get_fixed(handle, being, field, &bits);
            value = Fixed.FromBits(bits);
            return status;
        }

        /// <summary>A field that is true or false.</summary>
        public KeelStatus GetBool(uint being, uint field, out bool value)
        {
            uint flag = 0;
            var status = (KeelStatus)keel_knowledge_get_bool(handle, being, field, &flag);
            value = flag != 0;
            return status;
        }

        /// <summary>The id of the being that a field's reference names, or zero.</summary>
        public KeelStatus GetBeing(uint being, uint field, out uint target)
        {
            uint read = 0;
            var status = (KeelStatus)keel_knowledge_get_ref(handle, being, field, &read);
            target = read;
            return status;
        }

        /// <summary>Whether a being belongs to the concept with a <see cref="Concept.Id"/>.</summary>
        public KeelStatus IsMember(uint being, uint concept, out bool isMember)
        {
            uint flag = 0;
            var status = (KeelStatus)keel_knowledge_is_member(handle, being, concept, &flag);
            isMember = flag != 0;
            return status;
        }
    }
}
